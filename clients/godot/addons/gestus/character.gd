# Performs one Gestus character on a model. Add the GestusCharacter of your version of Godot, which has the settings.
#
# This folder is written in what Godot 3 and 4 have in common. All else is in the `engine` of gestus3 or gestus4.
extends Node

signal connected()
signal disconnected()
# Each of the server's JSON messages, as it arrives.
signal message_received(message)
# The reason is done, interrupted, replaced, failed or disconnected.
signal block_ended(id, reason)

const Blocks = preload("blocks.gd")
const Body = preload("body.gd")
const Face = preload("face.gd")
const Frames = preload("frames.gd")
const Link = preload("link.gd")
const SceneClock = preload("scene_clock.gd")
const Voice = preload("voice.gd")
const Vrm = preload("vrm.gd")

var body: Body = null
var face: Face = null
var voice: Voice = null
# The scene time of the pose that the model has.
var shown_time: float = 0.0
# The last `prop` message of each prop, by name.
var props: Dictionary = {}

var _engine = null
var _link: Link = null
var _frames: Frames = null
var _clock: SceneClock = SceneClock.new()
var _blocks: Blocks = null
var _vrm: Vrm = null # null unless the model is the server's avatar
var _lines_said: int = 0


# Performs plain text after whatever is playing, and returns the block's id.
func say(text: String) -> String:
	_lines_said += 1
	var id: String = "godot-%d-%d" % [_engine.microseconds(), _lines_said]
	command({"type": "say", "block": id, "text": text})
	return id


# Returns the block's id, or "" if the BML gives it none.
func play(bml: String) -> String:
	var message: Dictionary = {"type": "bml", "xml": bml}
	command(message)
	return _blocks.id_of(message)


# An object whose signal `ended(reason)` is for that block alone, even if it has ended already.
func wait_for(id: String) -> Object:
	if id == "":
		push_error("Gestus: a block needs an id to be waited for")
	return _blocks.wait_for(id)


func interrupt() -> void:
	var forgotten: Array = _link.forget_waiting(["say", "bml", "audio"])
	command({"type": "interrupt"})
	for message in forgotten:
		_blocks.note_unsent(_blocks.id_of(message), "interrupted")


# Names a point of Godot's world, to look at, point at or walk to.
func set_target(target: String, global_point: Vector3) -> void:
	command({"type": "target", "name": target, "position": global_point})


# Sends any command of the protocol. A Vector3 as its `position` is a point of Godot's world.
func command(message: Dictionary) -> void:
	_blocks.note_queued(_blocks.id_of(message))
	_blocks.note_unsent(_blocks.id_of(_link.enqueue(message)), "failed")


func _use_engine(engine) -> void:
	_engine = engine
	_link = Link.new(_engine)
	_blocks = Blocks.new(_engine)
	_engine.listen(_blocks, "ended", self, "_on_block_ended", [])
	_frames = Frames.new(_engine)


func _ready() -> void:
	var model: Node = _node_at("model")
	if model == null:
		model = get_parent()
	var skeletons: Array = _descendants(model, _engine.SKELETON_CLASS)
	if skeletons.size() == 0:
		push_error("Gestus: there is no skeleton under %s; set `model`" % model.name)
		set_process(false)
		return
	body = Body.new(_engine, skeletons[0], get("bone_map"))
	face = Face.new(_engine, _descendants(model, _engine.MESH_CLASS), get("shape_map"))
	var token: String = get("token") if get("token") != "" else OS.get_environment("GESTUS_TOKEN")
	var url: String = get("url").trim_suffix("/")
	voice = Voice.new()
	voice.set_up(_engine, _node_at("speaker"), url, token)
	add_child(voice)
	var query: String = "frames=binary&face=" + _engine.encode_argument(face.shape_set)
	var arguments: Dictionary = {"scene": get("scene"), "character": get("character"), "token": token}
	for key in arguments:
		if arguments[key] != "":
			query += "&%s=%s" % [key, _engine.encode_argument(arguments[key])]
	_link.url = "ws%s/ws?%s" % [url.trim_prefix("http"), query]


func _exit_tree() -> void:
	_link.hang_up()
	_lose_connection()


func _process(_delta: float) -> void:
	for arrival in _link.poll(_local_time()):
		if typeof(arrival) == TYPE_DICTIONARY:
			_receive(arrival)
		elif _frames.add(arrival):
			_clock.observe(_frames.newest_time(), _local_time())
	if not _link.is_open:
		_lose_connection()
	elif _frames.is_described():
		for message in _link.take_waiting():
			if _link.send(_in_scene_axes(message)):
				_blocks.note_sent(_blocks.id_of(message))
			else:
				_blocks.note_unsent(_blocks.id_of(message), "failed")
	_blocks.advance(_local_time())
	var time: float = _clock.at(_local_time()) - float(get("delay"))
	var frame: Dictionary = _frames.at(time)
	if frame.size() > 0:
		shown_time = frame["time"]
		if _vrm != null:
			frame = _vrm.applied_to(frame)
		face.show_weights(frame["weights"])
		body.show_pose(frame, 0.0 if face.has_mouth else frame["weights"].get("jawOpen", 0.0))
	voice.advance(time)


func _receive(message: Dictionary) -> void:
	match message.get("type"):
		"hello":
			_clock.observe(message["time"], _local_time())
			props.clear()
			emit_signal("connected")
		"character":
			_frames.describe(message)
			body.fit(message)
			_vrm = Vrm.new(_engine, message) if body.is_servers_avatar else null
		"prop":
			props[message["name"]] = message
			if message.get("removed", false):
				props.erase(message["name"])
		"warning":
			push_warning("Gestus: %s" % message["message"])
		"speech", "speechStop", "speechVolume":
			if message["character"] == get("character"):
				voice.follow(message)
		"removed":
			voice.silence()
	emit_signal("message_received", message)
	_blocks.follow(message, _local_time())


func _on_block_ended(id: String, reason: String) -> void:
	emit_signal("block_ended", id, reason)


func _lose_connection() -> void:
	if not _clock.is_set:
		return
	_clock = SceneClock.new()
	_frames = Frames.new(_engine)
	shown_time = 0.0
	voice.silence()
	face.show_weights({})
	_blocks.lose_connection()
	emit_signal("disconnected")


func _in_scene_axes(message: Dictionary) -> Dictionary:
	if typeof(message.get("position")) != TYPE_VECTOR3:
		return message
	var point: Vector3 = body.to_scene(message["position"])
	var converted: Dictionary = message.duplicate()
	converted["position"] = [point.x, point.y, point.z]
	return converted


func _local_time() -> float:
	return _engine.microseconds() / 1000000.0


func _node_at(setting: String) -> Node:
	return get_node(get(setting)) if str(get(setting)) != "" else null


func _descendants(node: Node, kind: String) -> Array:
	var found: Array = [node] if node.is_class(kind) else []
	for child in node.get_children():
		found += _descendants(child, kind)
	return found
