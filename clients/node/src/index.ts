export * from "./api";
// Bundlers and TypeScript's own CommonJS output look here for a default import.
export * as default from "./api";
