# Godot 4. Attach it to the root of a humanoid model.
extends Node3D

var actor = preload("res://addons/gestus4/gestus_character.gd").new()


func _ready() -> void:
	add_child(actor)
	var line: String = actor.say("Hello! Let me show you something.")
	await actor.wait_for(line).ended
	actor.set_target("lamp", global_transform.origin + Vector3(1, 2, 1))
	var block: String = actor.play('<bml id="show"><pointing target="lamp"/><gaze target="lamp"/></bml>')
	var reason: String = await actor.wait_for(block).ended
	print("The block %s is %s." % [block, reason])
