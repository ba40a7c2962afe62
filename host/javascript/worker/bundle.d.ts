// The operator makes this file.
declare module "*/bundle.json" {
  const bundle: object;
  export default bundle;
}
