// A knot in a real three.js ShaderMaterial, with lights, fog, a shadow and tone mapping.

import * as THREE from "three";
import { SIZE, numbersFor, pixelsOf, texelsFor } from "./inputs.js";

const canvas = new OffscreenCanvas(SIZE, SIZE);
const renderer = new THREE.WebGLRenderer({ canvas, alpha: true });
renderer.shadowMap.enabled = true;
renderer.toneMapping = THREE.ReinhardToneMapping;
renderer.debug.onShaderError = (gl, program, ...shaders) => {
  throw new Error(gl.getProgramInfoLog(program) + shaders.map(each => gl.getShaderInfoLog(each)));
};

export function draw(scene) {
  const { instances, ...settings } = scene.values;
  const material = new THREE.ShaderMaterial({
    vertexShader: scene.vert,
    fragmentShader: scene.frag,
    uniforms: uniformsFor(scene),
    ...settings,
  });
  const world = new THREE.Scene();
  world.fog = new THREE.Fog(0x405070, 2, 8);
  world.add(meshOf(material, instances), ...lights());
  const camera = new THREE.PerspectiveCamera(45, 1, 0.5, 10);
  camera.position.set(0, 0, 3.6);
  renderer.resetState(); // an error in the last scene may have left it half way
  renderer.render(world, camera);
  return pixelsOf(renderer.getContext());
}

function uniformsFor(scene) {
  const pattern = new THREE.DataTexture(texelsFor("pattern"), 8, 8);
  pattern.wrapS = pattern.wrapT = THREE.RepeatWrapping;
  pattern.needsUpdate = true;
  const own = { pattern, time: 1.3, swell: 0.04, tint: [0.9, 0.5, 0.3], specular: [1, 1, 1], shininess: 20 };
  const uniforms = THREE.UniformsUtils.merge([THREE.UniformsLib.lights, THREE.UniformsLib.fog]);
  for (const [name, value] of Object.entries(own)) uniforms[scene.names[name] ?? name] = { value };
  return uniforms;
}

function meshOf(material, instances) {
  const shape = new THREE.TorusKnotGeometry(0.8, 0.33, 48, 10);
  const colours = numbersFor("color", shape.attributes.position.count * 3, 0.5, 1);
  shape.setAttribute("color", new THREE.Float32BufferAttribute(colours, 3));
  const mesh = instances ? new THREE.InstancedMesh(shape, material, instances) : new THREE.Mesh(shape, material);
  for (let index = 0; index < (instances ?? 0); index++) {
    const matrix = new THREE.Matrix4().makeScale(0.6, 0.6, 0.6);
    mesh.setMatrixAt(index, matrix.setPosition((index % 2) * 1.4 - 0.7, (index >> 1) * 1.4 - 0.7, 0));
    mesh.setColorAt(index, new THREE.Color().setHSL(index / instances, 0.8, 0.7));
  }
  mesh.castShadow = mesh.receiveShadow = true;
  return mesh;
}

function lights() {
  const sun = new THREE.DirectionalLight(0xffeedd, 3), fill = new THREE.DirectionalLight(0x4060ff, 2);
  const lamp = new THREE.PointLight(0x80ff80, 6);
  sun.position.set(2, 3, 2);
  sun.castShadow = true;
  sun.shadow.mapSize.set(128, 128);
  sun.shadow.bias = -0.001;
  fill.position.set(-2, -1, 1);
  lamp.position.set(1, -1, 2);
  return [sun, fill, lamp, new THREE.AmbientLight(0xffffff, 0.4)];
}
