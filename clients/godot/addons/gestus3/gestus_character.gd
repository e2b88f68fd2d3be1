# Performs a Gestus character on a model, in Godot 3. The settings are read as it enters the tree.
class_name GestusCharacter
extends "res://addons/gestus/character.gd"

export var url: String = "http://127.0.0.1:7480"
export var scene: String = "default"
export var character: String = "default"
export var token: String = ""
export var model: NodePath = NodePath()
export var speaker: NodePath = NodePath()
export var bone_map: Dictionary = {}
export var shape_map: Dictionary = {}
export(float, 0, 1) var delay: float = 0.05


func _init() -> void:
	_use_engine(preload("engine.gd").new())
