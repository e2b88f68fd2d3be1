"""Imports a GLB into Blender, and reports bones and shape keys. Its argument, after `--`, is a JSON file's path."""

import json
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy


def select(owner: Any, animation: str) -> None:
    """The importer puts each animation on an NLA track of its name."""
    data = owner.animation_data
    if data is None:
        return
    for track in data.nla_tracks:
        track.mute = True
    data.action = data.nla_tracks[animation].strips[0].action if animation in data.nla_tracks else None


def sample(bones: dict[str, str]) -> dict[str, Any]:
    """Points are in glTF's axes."""
    objects = bpy.context.scene.objects
    placed = {}
    for armature in (each for each in objects if each.type == "ARMATURE"):
        for joint, name in bones.items():
            if name in armature.pose.bones:
                x, y, z = armature.matrix_world @ armature.pose.bones[name].head
                placed[joint] = [x, z, -y]
    meshes = (each.data for each in objects if each.type == "MESH" and each.data.shape_keys)
    return {
        "placed": placed,
        "morphs": {mesh.name: [key.value for key in mesh.shape_keys.key_blocks[1:]] for mesh in meshes},
    }


def main() -> None:
    job = json.loads(Path(sys.argv[-1]).read_text())
    # The importer of Debian 12's Blender uses a name that Debian 12's NumPy has dropped.
    vars(numpy).setdefault("bool", bool)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps = job["fps"]
    bpy.ops.import_scene.gltf(filepath=job["file"])
    # As the guide tells users to: a shape key stops at the end of its range, which the importer leaves at 1.
    for keys in bpy.data.shape_keys:
        for key in keys.key_blocks:
            key.slider_max = 10
    samples: dict[str, list[dict[str, Any]]] = {}
    for animation, frames in job["frames"].items():
        for owner in [*scene.objects, *bpy.data.shape_keys]:
            select(owner, animation)
        samples[animation] = []
        for frame in frames:
            scene.frame_set(frame)
            samples[animation].append(sample(job["bones"]))
    Path(job["report"]).write_text(json.dumps({"samples": samples, "images": len(bpy.data.images)}))


main()
