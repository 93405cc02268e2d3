"""Runs compute shaders on lavapipe, Mesa's software Vulkan driver."""

import ctypes
import subprocess
import tempfile
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import numpy as np

from tests.tools import require, require_programs

try:
    import vulkan_py as vk
except (ImportError, RuntimeError):  # the second when there is no Vulkan loader
    vk = None

# Values from vulkan_core.h.
_VULKAN_1_2 = 1 << 22 | 2 << 12
_DEVICE_TYPE_CPU = 4
_STORAGE_BUFFER = 7
_STORAGE_USAGE = 0x20
_COMPUTE_STAGE = 0x20
_COMPUTE_BIND_POINT = 1


def _array(kind, *items):
    return (kind * len(items))(*items)


def _check(result):
    assert result == 0, f"Vulkan gave the error {result}"


@cache
def _device():
    """With every feature that the driver has."""
    require(vk, "vulkan-py or libvulkan1")
    application = ctypes.pointer(vk.VkApplicationInfo(apiVersion=_VULKAN_1_2))
    handle, info = vk.VkInstance(), vk.VkInstanceCreateInfo(pApplicationInfo=application)
    require(vk.vkCreateInstance(info, None, handle) == 0, "a Vulkan driver")
    instance, count, found = vk.Instance(handle), ctypes.c_uint32(16), (vk.VkPhysicalDevice * 16)()
    instance.vkEnumeratePhysicalDevices(count, found)

    def is_software(physical):
        properties = vk.VkPhysicalDeviceProperties()
        instance.vkGetPhysicalDeviceProperties(physical, properties)
        return properties.deviceType == _DEVICE_TYPE_CPU

    physical = next(filter(is_software, found[: count.value]), None)
    require(physical, "lavapipe (mesa-vulkan-drivers)")
    newer = vk.VkPhysicalDeviceVulkan12Features()
    older = vk.VkPhysicalDeviceVulkan11Features(pNext=ctypes.addressof(newer))
    features = vk.VkPhysicalDeviceFeatures2(pNext=ctypes.addressof(older))
    instance.vkGetPhysicalDeviceFeatures2(physical, features)
    queue = vk.VkDeviceQueueCreateInfo(queueCount=1, pQueuePriorities=_array(ctypes.c_float, 1))
    info = vk.VkDeviceCreateInfo(
        pNext=ctypes.addressof(features),
        queueCreateInfoCount=1,
        pQueueCreateInfos=ctypes.pointer(queue),
    )
    device = vk.VkDevice()
    _check(instance.vkCreateDevice(physical, info, None, device))
    return vk.Device(device)


def _spirv(source):
    require_programs("glslangValidator")
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "shader.spv")
        command = "glslangValidator -V --target-env vulkan1.2 --stdin -S comp -o".split()
        done = subprocess.run([*command, output], input=source, capture_output=True, text=True)
        assert not done.returncode, done.stdout
        return _array(ctypes.c_uint32, *np.fromfile(output, np.uint32).tolist())


class _Objects(ExitStack):
    """What is made through this is destroyed on leaving it."""

    def create(self, kind, **fields):
        device, handle = _device(), getattr(vk, f"Vk{kind}")()
        info = getattr(vk, f"Vk{kind}CreateInfo")(**fields)
        _check(getattr(device, f"vkCreate{kind}")(info, None, handle))
        self.callback(getattr(device, f"vkDestroy{kind}"), handle, None)
        return handle

    def buffer(self, array):
        """The buffer, and an array over its memory. lavapipe has one memory type, the host's."""
        device, needs = _device(), vk.VkMemoryRequirements()
        buffer = self.create("Buffer", size=array.nbytes, usage=_STORAGE_USAGE)
        device.vkGetBufferMemoryRequirements(buffer, needs)
        memory, address = vk.VkDeviceMemory(), ctypes.c_void_p()
        info = vk.VkMemoryAllocateInfo(allocationSize=needs.size)
        _check(device.vkAllocateMemory(info, None, memory))
        self.callback(device.vkFreeMemory, memory, None)
        _check(device.vkBindBufferMemory(buffer, memory, 0, 0))
        _check(device.vkMapMemory(memory, 0, needs.size, 0, address))
        mapped = (ctypes.c_char * array.nbytes).from_address(address.value)
        view = np.frombuffer(mapped, array.dtype).reshape(array.shape)
        view[...] = array
        return buffer, view

    def descriptors(self, buffers):
        """A set with the buffers at bindings 0, 1..., and its layout."""
        device, count, made = _device(), len(buffers), vk.VkDescriptorSet()
        one = {"descriptorType": _STORAGE_BUFFER, "descriptorCount": 1}
        binding = vk.VkDescriptorSetLayoutBinding
        bindings = [binding(binding=n, stageFlags=_COMPUTE_STAGE, **one) for n in range(count)]
        layout = self.create(
            "DescriptorSetLayout", bindingCount=count, pBindings=_array(binding, *bindings)
        )
        sizes = ctypes.pointer(vk.VkDescriptorPoolSize(_STORAGE_BUFFER, count))
        pool = self.create("DescriptorPool", maxSets=1, poolSizeCount=1, pPoolSizes=sizes)
        info = vk.VkDescriptorSetAllocateInfo(
            descriptorPool=pool, descriptorSetCount=1, pSetLayouts=ctypes.pointer(layout)
        )
        _check(device.vkAllocateDescriptorSets(info, made))
        for number, (buffer, view) in enumerate(buffers):
            whole = ctypes.pointer(vk.VkDescriptorBufferInfo(buffer, 0, view.nbytes))
            write = vk.VkWriteDescriptorSet(
                dstSet=made, dstBinding=number, pBufferInfo=whole, **one
            )
            device.vkUpdateDescriptorSets(1, write, 0, None)
        return made, layout

    def pipeline(self, source, layout):
        device, code, made = _device(), _spirv(source), vk.VkPipeline()
        module = self.create("ShaderModule", codeSize=ctypes.sizeof(code), pCode=code)
        stage = vk.VkPipelineShaderStageCreateInfo(
            stage=_COMPUTE_STAGE, module=module, pName=b"main"
        )
        info = vk.VkComputePipelineCreateInfo(stage=stage, layout=layout)
        _check(device.vkCreateComputePipelines(vk.VkPipelineCache(), 1, info, None, made))
        self.callback(device.vkDestroyPipeline, made, None)
        return made


def dispatch(source, arrays, groups=1):
    """Bind the arrays as buffers 0, 1..., run the shader, and give what they then hold."""
    device = _device()
    with _Objects() as objects:
        buffers = [objects.buffer(array) for array in arrays]
        descriptors, set_layout = objects.descriptors(buffers)
        layout = objects.create(
            "PipelineLayout", setLayoutCount=1, pSetLayouts=ctypes.pointer(set_layout)
        )
        pipeline, pool = objects.pipeline(source, layout), objects.create("CommandPool")
        commands, queue = vk.VkCommandBuffer(), vk.VkQueue()
        info = vk.VkCommandBufferAllocateInfo(commandPool=pool, commandBufferCount=1)
        _check(device.vkAllocateCommandBuffers(info, commands))
        _check(device.vkBeginCommandBuffer(commands, vk.VkCommandBufferBeginInfo()))
        device.vkCmdBindPipeline(commands, _COMPUTE_BIND_POINT, pipeline)
        device.vkCmdBindDescriptorSets(
            commands, _COMPUTE_BIND_POINT, layout, 0, 1, descriptors, 0, None
        )
        device.vkCmdDispatch(commands, groups, 1, 1)
        _check(device.vkEndCommandBuffer(commands))
        device.vkGetDeviceQueue(0, 0, queue)
        submit = vk.VkSubmitInfo(commandBufferCount=1, pCommandBuffers=ctypes.pointer(commands))
        _check(device.vkQueueSubmit(queue, 1, submit, vk.VkFence()))
        _check(device.vkQueueWaitIdle(queue))
        return [view.copy() for _, view in buffers]


@cache
def subgroup_size():
    source = """#version 450
        #extension GL_KHR_shader_subgroup_basic : require
        layout(binding = 0) buffer Size { uint size; };
        void main() { size = gl_SubgroupSize; }"""
    return int(dispatch(source, [np.zeros(1, np.uint32)])[0][0])
