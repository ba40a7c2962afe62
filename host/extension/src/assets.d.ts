// Files that the bundler includes as text.

declare module "*.css" {
  const text: string;
  export default text;
}

declare module "*.yaml" {
  const text: string;
  export default text;
}
