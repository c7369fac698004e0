% Read the notes, and search for them only if that fails.
% Try: tenet solve example.lp --pack tool-requests

#include "requests.lp".

tool_request(first, read_file, path("notes.txt")).
tool_request(second, search_files, text("notes")) :- tool_failure(first, _).
