"""OpenAI's requests and responses. What is not declared here never reaches a model."""

from __future__ import annotations

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from bridges.models.chat import Json, text_of

_DEEPEST = 64


def _whole(text: str) -> str:
    text.encode()  # Half of a surrogate pair raises a ValueError.
    return text


def _inline(url: str) -> str:
    if not url.startswith("data:"):
        raise ValueError("a request cannot name a URL or a file; send the content itself, as a data: URL")
    return url


def _self_contained(schema: Any, depth: int = 0) -> Any:
    if depth > _DEEPEST:
        raise ValueError(f"a schema may nest at most {_DEEPEST} deep")
    if isinstance(schema, dict):
        for key, value in schema.items():
            if key in ("$ref", "$dynamicRef") and isinstance(value, str) and not value.startswith("#"):
                raise ValueError("a schema cannot refer to a URL or a file; put that part under $defs")
            _self_contained(_whole(key), depth)
            _self_contained(value, depth + 1)
    elif isinstance(schema, list):
        for item in schema:
            _self_contained(item, depth + 1)
    elif isinstance(schema, str):
        _whole(schema)
    elif isinstance(schema, float) and schema - schema != 0:
        raise ValueError("JSON has no such number")
    return schema


Text = Annotated[str, AfterValidator(_whole)]
Schema = Annotated[dict[str, Any], AfterValidator(_self_contained)]
Opaque = Annotated[Schema, Field(description="A provider's signed reasoning, which is passed on as it is.")]
Penalty = Annotated[float, Field(ge=-2, le=2)]
Tokens = Annotated[int, Field(ge=1, lt=2**31)]
Stop = Annotated[Text, Field(max_length=200)]


class TextPart(BaseModel):
    type: Literal["text"]
    text: Text


class RefusalPart(BaseModel):
    type: Literal["refusal"]
    refusal: Text


class Image(BaseModel):
    url: Annotated[Text, AfterValidator(_inline), Field(description="A data: URL. No other is fetched or passed on.")]
    detail: Text | None = None


class ImagePart(BaseModel):
    type: Literal["image_url"]
    image_url: Image


class Audio(BaseModel):
    data: Annotated[str, Field(pattern=r"^[A-Za-z0-9+/\r\n]*={0,2}$")]
    format: Literal["wav", "mp3"]


class AudioPart(BaseModel):
    type: Literal["input_audio"]
    input_audio: Audio


Part = Annotated[TextPart | RefusalPart | ImagePart | AudioPart, Field(discriminator="type")]


class FunctionCall(BaseModel):
    name: Text
    arguments: Text


class ToolCall(BaseModel):
    id: Text
    type: Literal["function"]
    function: FunctionCall
    extra_content: Opaque | None = None


class Message(BaseModel):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: list[Part] | Text | None = None
    name: Text | None = None
    refusal: Text | None = None
    reasoning_content: Text | None = None
    reasoning_details: list[Opaque] | None = None
    extra_content: Opaque | None = None
    tool_calls: list[ToolCall] | None = None
    tool_call_id: Text | None = None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.content is None and self.role != "assistant":
            raise ValueError(f"a {self.role} message needs content")
        return self


class Function(BaseModel):
    name: Annotated[Text, Field(min_length=1)]
    description: Text | None = None
    parameters: Schema | None = None
    strict: bool | None = None


class Tool(BaseModel):
    type: Literal["function"]
    function: Function


class JsonSchema(BaseModel):
    name: Text | None = None
    description: Text | None = None
    schema_: Schema | None = Field(None, alias="schema")
    strict: bool | None = None


class ResponseFormat(BaseModel):
    type: Literal["text", "json_object", "json_schema"]
    json_schema: JsonSchema | None = None


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class TemplateOptions(BaseModel):
    enable_thinking: bool | None = None


class ChatRequest(BaseModel):
    """Fields that are not listed are ignored."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    model: Annotated[Text, Field(max_length=200, examples=["tenet"])]
    messages: Annotated[list[Message], Field(min_length=1, examples=[[{"role": "user", "content": "Hello"}]])]
    premises: Annotated[list[Text], Field(max_length=20)] | None = None
    """Patterns, such as `lives(ann, City)`. The model is shown the beliefs that match, and its answer rests on them."""
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    top_p: Annotated[float, Field(ge=0, le=1)] | None = None
    seed: Annotated[int, Field(ge=-(2**63), lt=2**63)] | None = None
    max_tokens: Tokens | None = None
    max_completion_tokens: Tokens | None = None
    stop: Annotated[list[Stop], Field(max_length=16)] | Stop | None = None
    frequency_penalty: Penalty | None = None
    presence_penalty: Penalty | None = None
    logit_bias: dict[Text, Annotated[float, Field(ge=-100, le=100)]] | None = None
    reasoning_effort: Text | None = None
    chat_template_kwargs: TemplateOptions | None = None
    verbosity: Text | None = None
    tools: list[Tool] | None = None
    tool_choice: Literal["none", "auto", "required"] | Tool | None = None
    parallel_tool_calls: bool | None = None
    response_format: ResponseFormat | None = None
    user: Text | None = None
    n: Literal[1] | None = None
    """There is one choice."""
    logprobs: Literal[False] | None = None
    functions: None = None
    """Use `tools`."""

    @model_validator(mode="after")
    def _chooses_a_tool_that_it_has(self) -> Self:
        names, choice = [tool.function.name for tool in self.tools or ()], self.tool_choice
        if (choice == "required" and not names) or (isinstance(choice, Tool) and choice.function.name not in names):
            raise ValueError("`tool_choice` asks for a tool that `tools` does not have")
        return self

    @property
    def has_format(self) -> bool:
        return self.response_format is not None and self.response_format.type != "text"

    @property
    def question(self) -> str:
        """The text of the user's last message."""
        return next((text_of(each.model_dump()) for each in reversed(self.messages) if each.role == "user"), "")

    def body(self) -> Json:
        """All that can bear on the reply, as a model takes it."""
        ours = {"model", "premises", "stream", "stream_options", "n", "logprobs"}
        body = self.model_dump(by_alias=True, exclude_none=True, exclude=ours)
        for message in body["messages"]:
            message.setdefault("content", None)
        return body


class Usage(BaseModel):
    prompt_tokens: int
    completion_tokens: int
    total_tokens: int


class Reply(BaseModel):
    role: Literal["assistant"] = "assistant"
    content: str | None = None
    refusal: str | None = None
    reasoning_content: str | None = None
    reasoning_details: list[Opaque] | None = None
    extra_content: Opaque | None = None
    tool_calls: list[ToolCall] | None = None


class Choice(BaseModel):
    index: int = 0
    message: Reply
    finish_reason: str
    logprobs: None = None


class ChatCompletion(BaseModel):
    id: str
    object: Literal["chat.completion"] = "chat.completion"
    created: int
    model: str
    choices: list[Choice]
    usage: Usage
    tenet: dict[str, Any] = Field(description="What the headers say, and what the stock or the gates found.")


class ModelCard(BaseModel):
    id: str
    object: Literal["model"] = "model"
    created: int
    owned_by: str = "tenet"


class ModelList(BaseModel):
    object: Literal["list"] = "list"
    data: list[ModelCard]
