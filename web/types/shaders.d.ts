declare module "*.glsl" {
  const text: string;
  export default text;
}
declare module "*.vert" {
  const text: string;
  export default text;
}
declare module "*.frag" {
  const text: string;
  export default text;
}
declare module "*.vs" {
  const text: string;
  export default text;
}
declare module "*.fs" {
  const text: string;
  export default text;
}
declare module "*.vsh" {
  const text: string;
  export default text;
}
declare module "*.fsh" {
  const text: string;
  export default text;
}
