# Godot 3. Attach it to the root of a humanoid model.
extends Spatial

var actor = preload("res://addons/gestus3/gestus_character.gd").new()


func _ready() -> void:
	add_child(actor)
	actor.say("Hello! Let me show you something.")
	yield(actor, "block_ended")
	actor.set_target("lamp", global_transform.origin + Vector3(1, 2, 1))
	actor.play('<bml id="show"><pointing target="lamp"/><gaze target="lamp"/></bml>')
	var end: Array = yield(actor, "block_ended")
	print("The block %s is %s." % end)
