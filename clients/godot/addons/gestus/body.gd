# Puts frames on a skeleton, whatever its bones' rest rotations, its rest pose, its size and the way that it faces.

const BoneFinder = preload("bone_finder.gd")

const OPEN_JAW: float = 0.42 # radians

# A bone's index for each joint that has one.
var bones: Dictionary = {}
# Whether the skeleton has the bones of the avatar that the server described.
var is_servers_avatar: bool = false

var _engine = null
var _skeleton = null
var _given: Dictionary = {}
var _joints: Array = []
var _indices: Dictionary = {}
# For each bone that is driven: its `joint`, the joint `above` whose bone carries it, and the two fixed rotations that
# turn the joint's rotation into the bone's.
var _drives: Array = []
var _turn: Basis = Basis() # from the skeleton's axes to the scene's
var _units: float = 1.0 # of the skeleton, to a metre of the scene
var _jaw_angle: float = OPEN_JAW
var _is_half_body: bool = false # It has no arms, so its hands are put in place.


func _init(engine, skeleton, bone_map: Dictionary) -> void:
	_engine = engine
	_skeleton = skeleton
	_given = bone_map


# Takes the server's `character` message.
func fit(character: Dictionary) -> void:
	var avatar: Dictionary = character.get("avatar", {})
	_joints = character["joints"]
	for index in _joints.size():
		_indices[_joints[index]["name"]] = index
	_jaw_angle = 0.0 if avatar.get("jawAngle", 0) > 0 else OPEN_JAW
	bones = BoneFinder.new(_skeleton, _known_bones(avatar)).bones
	_drives = []
	var has_arms: bool = bones.has("leftUpperArm") or bones.has("rightUpperArm")
	_is_half_body = not has_arms and bones.has("head") and (is_servers_avatar or bones.has_all(["leftHand", "rightHand"]))
	for joint in ["hips"] if _is_half_body else ["hips", "leftUpperArm", "rightUpperArm"]:
		if not bones.has(joint):
			push_error("Gestus: no bone looks like a person's %s; name it in `bone_map`" % joint)
			return
	_stand_upright()
	_measure()
	var bends: Dictionary = _bend_into_t()
	for joint in bones:
		if _indices.has(joint):
			_drives.append(_drive_of(joint, bends))


# `mouth` opens the jaw bone, from 0 to 1.
func show_pose(frame: Dictionary, mouth: float) -> void:
	if _drives.size() == 0:
		return
	var world: Array = []
	for index in _joints.size():
		var rotation = frame["rotations"][index]
		if _joints[index]["name"] == "jaw":
			rotation = rotation * _engine.rotation_of(Basis(Vector3.RIGHT, mouth * _jaw_angle))
		var parent: int = int(_joints[index]["parent"])
		world.append(rotation if parent < 0 else (world[parent] * rotation).normalized())
	for drive in _drives:
		var rotation = world[drive["joint"]]
		if drive["above"] >= 0:
			rotation = world[drive["above"]].inverse() * rotation
		var position: Vector3 = drive["position"]
		if drive["joint"] == 0:
			position += drive["travel"] * (frame["root"] - _offset("hips"))
		elif _is_half_body and _joints[drive["joint"]]["name"].ends_with("Hand"):
			position = drive["anchor"] + drive["travel"] * _reach(drive["joint"], drive["above"], world, frame["root"])
		_engine.pose_bone(_skeleton, drive["bone"], (drive["before"] * rotation * drive["after"]).normalized(), position)


# From the joint `above`, in its axes; or from where the hips rest, if that is -1.
func _reach(joint: int, above: int, world: Array, root: Vector3) -> Vector3:
	var reach: Vector3 = Vector3.ZERO
	while joint != above and joint > 0:
		var parent: int = int(_joints[joint]["parent"])
		reach += world[parent] * _offset(_joints[joint]["name"])
		joint = parent
	return world[above].inverse() * reach if above >= 0 else reach + root - _offset("hips")


# From Godot's world to the server's scene, whose origin is where the model stands.
func to_scene(global_point: Vector3) -> Vector3:
	if _drives.size() == 0:
		return global_point
	return _turn * (_skeleton.to_local(global_point) - _place("hips")) / _units + _offset("hips")


# Godot's importers change the case and punctuation of names.
func _plain(written: String) -> String:
	var plain: String = written.to_lower()
	for mark in ["_", ".", ":", "/", "-", " "]:
		plain = plain.replace(mark, "")
	return plain


# What the server found in its avatar counts only if this is that avatar.
func _known_bones(avatar: Dictionary) -> Dictionary:
	var names: Dictionary = {}
	for bone in _skeleton.get_bone_count():
		names[_plain(_skeleton.get_bone_name(bone))] = _skeleton.get_bone_name(bone)
	var known: Dictionary = {}
	for joint in avatar.get("bones", {}):
		var written: String = avatar["bones"][joint]["name"]
		known[joint] = written if _skeleton.find_bone(written) >= 0 else names.get(_plain(written), written)
		if _skeleton.find_bone(known[joint]) < 0:
			known = {}
			break
	is_servers_avatar = known.size() > 0
	if is_servers_avatar:
		for joint in _indices:
			known[joint] = known.get(joint, "")
	for joint in _given:
		known[joint] = _given[joint]
		if not _indices.has(joint):
			push_warning("Gestus: `bone_map` has \"%s\", which is no joint; they are named as in VRM 1.0" % joint)
	return known


# In the skeleton's space.
func _rest(bone: int):
	var parent: int = _skeleton.get_bone_parent(bone)
	return _skeleton.get_bone_rest(bone) if parent < 0 else _rest(parent) * _skeleton.get_bone_rest(bone)


func _place(joint: String) -> Vector3:
	return _rest(bones[joint]).origin


func _offset(joint: String) -> Vector3:
	var offset: Array = _joints[_indices[joint]]["offset"]
	return Vector3(offset[0], offset[1], offset[2])


func _stand_upright() -> void:
	var top: Vector3 = _place("head") if _is_half_body else (_place("leftUpperArm") + _place("rightUpperArm")) / 2
	var trunk: Vector3 = top - _place("hips")
	var up: Vector3 = Vector3.UP
	for axis in [Vector3.DOWN, Vector3.LEFT, Vector3.RIGHT, Vector3.FORWARD, Vector3.BACK]:
		if trunk.dot(axis) > trunk.dot(up):
			up = axis
	var left: Vector3 = Vector3.RIGHT
	for part in ["Hand", "Eye", "UpperArm"]:
		if bones.has("left" + part) and bones.has("right" + part):
			left = (_place("left" + part) - _place("right" + part)).slide(up).normalized()
	_turn = Basis(left, up, left.cross(up)).transposed()


# By the leg, so that the feet do not slide; a bust is measured across its shoulders, and a half body up its spine.
func _measure() -> void:
	if bones.has("leftUpperLeg") and bones.has("leftLowerLeg") and bones.has("leftFoot"):
		var thigh: float = _place("leftUpperLeg").distance_to(_place("leftLowerLeg"))
		var shin: float = _place("leftLowerLeg").distance_to(_place("leftFoot"))
		_units = (thigh + shin) / (_offset("leftLowerLeg").length() + _offset("leftFoot").length())
	elif _is_half_body:
		var from: String = "upperChest" if bones.has("upperChest") else "hips"
		var length: Vector3 = Vector3.ZERO
		for index in range(_indices[from] + 1, _indices["head"] + 1):
			length += _offset(_joints[index]["name"])
		_units = _place("head").distance_to(_place(from)) / length.length()
	else:
		var half_width: float = _offset("leftShoulder").x + _offset("leftUpperArm").x
		_units = _place("leftUpperArm").distance_to(_place("rightUpperArm")) / 2 / half_width


# The joint that a limb's bone points at, or "" if its rest direction is left alone.
func _aim_of(index: int) -> String:
	var joint: String = _joints[index]["name"]
	if joint.ends_with("Hand"):
		return joint.replace("Hand", "MiddleProximal")
	for ending in ["Arm", "Leg", "Metacarpal", "Proximal", "Intermediate"]:
		if joint.ends_with(ending):
			return _joints[index + 1]["name"]
	return ""


# For each joint, the turn that takes its bone from rest in the skeleton's space to the T-pose in the scene's.
func _bend_into_t() -> Dictionary:
	var bends: Dictionary = {}
	for index in _joints.size():
		var joint: String = _joints[index]["name"]
		var parent: int = int(_joints[index]["parent"])
		var bend: Basis = _turn if parent < 0 or joint.ends_with("Foot") else bends[_joints[parent]["name"]]
		var aim: String = _aim_of(index)
		if bones.has(joint) and bones.has(aim):
			bend = _turn_between(bend * (_place(aim) - _place(joint)), _offset(aim)) * bend
		if joint.ends_with("Hand"):
			bend = _palm_down(joint.trim_suffix("Hand"), bend)
		bends[joint] = bend
	return bends


func _palm_down(side: String, bend: Basis) -> Basis:
	var index: String = side + "IndexProximal"
	var little: String = side + "LittleProximal"
	if not bones.has(index) or not bones.has(little):
		return bend
	var along: Vector3 = _offset(side + "MiddleProximal").normalized()
	var across: Vector3 = bend * (_place(index) - _place(little))
	return _turn_between(across.slide(along), (_offset(index) - _offset(little)).slide(along)) * bend


func _turn_between(from: Vector3, to: Vector3) -> Basis:
	var axis: Vector3 = from.normalized().cross(to.normalized())
	return Basis(axis.normalized(), from.angle_to(to)) if axis.length() > 0.0001 else Basis()


func _drive_of(joint: String, bends: Dictionary) -> Dictionary:
	var bone: int = bones[joint]
	var parent: int = _skeleton.get_bone_parent(bone)
	var carrier: int = parent
	while carrier >= 0 and not bones.values().has(carrier):
		carrier = _skeleton.get_bone_parent(carrier)
	var above: String = bones.keys()[bones.values().find(carrier)] if carrier >= 0 else ""
	var parent_rest: Basis = _rest(parent).basis if parent >= 0 else Basis()
	return {
		"bone": bone,
		"joint": _indices[joint],
		"above": _indices.get(above, -1),
		"before": _engine.rotation_of(bends.get(above, _turn) * parent_rest).inverse(),
		"after": _engine.rotation_of(bends[joint] * _rest(bone).basis),
		"position": _skeleton.get_bone_rest(bone).origin,
		"anchor": (_rest(parent).affine_inverse() * _place(above if above != "" else "hips")) if parent >= 0 else _place("hips"),
		"travel": (parent_rest.inverse() * _turn.transposed()).scaled(Vector3.ONE * _units),
	}
