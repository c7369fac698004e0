export { Fragment, h } from "./libraries.js";
