declare module "*.comp" {
  const text: string;
  export default text;
}
