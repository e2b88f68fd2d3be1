# Godot 4. Attach it to the root of a humanoid model.
extends Node3D

var actor = preload("res://addons/gestus4/gestus_character.gd").new()


func _ready() -> void:
	add_child(actor)
	actor.say("Hello! Let me show you something.")
	await actor.block_ended
	actor.set_target("lamp", global_transform.origin + Vector3(1, 2, 1))
	actor.play('<bml id="show"><pointing target="lamp"/><gaze target="lamp"/></bml>')
	var end: Array = await actor.block_ended
	print("The block %s is %s." % end)
