# Builds the models of plan.json, gives each a GestusCharacter, and prints what becomes of them, a JSON object a line.
# A block's events are its orders: "pose" prints the bones, "nod" has all play a block, and "record" and "save" keep the sound.
extends SceneTree

var plan
var recorder = AudioEffectRecord.new()


class Model:
	extends Spatial

	var spec
	var skeleton = Skeleton.new()
	var mesh = MeshInstance.new()
	var actor
	var peaks = {}
	var jaw = 0
	var orders = []
	var generators = {}

	func tell(what, more = {}):
		more["what"] = what
		more["model"] = spec.name
		more["time"] = actor.shown_time
		more["speaking"] = actor.voice.is_speaking()
		more["generators"] = generators.size()
		print("> ", JSON.print(more))

	func shapes():
		var weights = {}
		for shape in spec.shapes:
			weights[shape] = mesh.get("blend_shapes/" + shape)
		return weights

	func on_message(message):
		if message.type == "event":
			orders.append(message)

	func on_end(id, reason):
		tell("end", {"id": id, "reason": reason})

	func wait_for(id, label):
		tell(label, {"reason": yield(actor.wait_for(id), "ended")})

	# Waits for blocks that end in each way.
	func try_waits():
		var unsent = actor.say("Never sent.")
		actor.interrupt()
		wait_for(unsent, "unsent")
		wait_for(actor.play('<bml id="bad"><head start="nothing:end"/></bml>'), "refused")
		wait_for(actor.play('<bml id="worse"><head </bml>'), "malformed")
		var first = actor.play('<!-- é --><bml id="first"><wait duration="99"/></bml>')
		yield(actor, "block_ended")
		actor.interrupt()
		yield(wait_for(actor.say("Next."), "next"), "completed")
		yield(wait_for(first, "over"), "completed")
		wait_for(actor.play('<bml id="first"><wait duration="0.1"/></bml>'), "again")

	func _process(_delta):
		if actor != null and actor.voice.is_speaking():
			generators[actor.voice.get_child(0).stream] = true
		var weights = shapes()
		for shape in weights:
			peaks[shape] = max(peaks.get(shape, 0), weights[shape])
		if skeleton.find_bone("jaw") >= 0:
			jaw = max(jaw, 2 * acos(min(1, abs(skeleton.get_bone_pose(skeleton.find_bone("jaw")).basis.get_rotation_quat().w))))
		if orders.size() == 0 or actor.shown_time < orders[0].time:
			return
		var order = orders.pop_front().message
		if order == "pose":
			var places = {}
			for bone in skeleton.get_bone_count():
				var at = (skeleton.global_transform * skeleton.get_bone_global_pose(bone)).origin
				places[skeleton.get_bone_name(bone)] = [at.x, at.y, at.z]
			var found = {}
			for joint in actor.body.bones:
				found[joint] = skeleton.get_bone_name(actor.body.bones[joint])
			var turns = {}
			for joint in actor.body.bones:
				var turn = skeleton.get_bone_pose(actor.body.bones[joint]).basis.get_rotation_quat()
				turns[joint] = rad2deg(2 * acos(min(1, abs(turn.w))))
			tell("pose", {"places": places, "turns": turns, "bones": found, "peaks": peaks, "shapes": weights, "jaw": jaw, "props": actor.props})
		else:
			get_tree().call(order)
			tell(order)


func transform_of(m):
	return Transform(Vector3(m[0], m[1], m[2]), Vector3(m[4], m[5], m[6]), Vector3(m[8], m[9], m[10]), Vector3(m[12], m[13], m[14]))


func build(spec):
	var model = Model.new()
	model.spec = spec
	model.skeleton.transform = transform_of(spec.matrix)
	for bone in spec.bones:
		model.skeleton.add_bone(bone.name)
	for index in spec.bones.size():
		model.skeleton.set_bone_parent(index, int(spec.bones[index].parent))
		model.skeleton.set_bone_rest(index, transform_of(spec.bones[index].matrix))
	var mesh = ArrayMesh.new()
	for shape in spec.shapes:
		mesh.add_blend_shape(shape)
	model.mesh.mesh = mesh
	model.skeleton.add_child(model.mesh)
	model.add_child(model.skeleton)
	return model


func cast(model):
	var actor = load("res://addons/gestus3/gestus_character.gd").new()
	actor.url = plan.url
	actor.scene = model.spec.name
	for setting in model.spec.settings:
		actor.set(setting, model.spec.settings[setting])
	actor.connect("message_received", model, "on_message")
	actor.connect("block_ended", model, "on_end")
	actor.connect("connected", model, "tell", ["connected"])
	actor.connect("disconnected", model, "tell", ["disconnected"])
	model.actor = actor
	model.add_child(actor)
	var target = model.spec.target
	actor.set_target("lamp", Vector3(target[0], target[1], target[2]))
	for text in model.spec.get("say", []):
		actor.say(text)
	for bml in model.spec.get("play", []):
		actor.play(bml)
	if model.spec.get("waits"):
		model.call_deferred("try_waits")


func nod():
	for model in root.get_children():
		model.actor.play('<bml id="nod"><head lexeme="NOD"/></bml>')


func record():
	recorder.set_recording_active(true)


func save():
	recorder.set_recording_active(false)
	recorder.get_recording().save_to_wav("res://heard.wav")


func _initialize():
	Engine.target_fps = 60
	AudioServer.add_bus_effect(0, recorder)
	var file = File.new()
	file.open("res://plan.json", File.READ)
	plan = parse_json(file.get_as_text())
	for spec in plan.models:
		var model = build(spec)
		if spec.has("script"):
			var scripted = load(spec["script"]).new()
			scripted.actor.url = plan.url
			scripted.actor.scene = spec.name
			scripted.add_child(model)
			root.add_child(scripted)
		else:
			cast(model)
			root.add_child(model)
