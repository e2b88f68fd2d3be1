# Finds which bone is which joint: the hands, feet and head by name, and the rest by name or by their place.

# The first row that matches wins, so LeftHandIndex1 is a finger and HeadTop_End is no head.
const WORDS: Array = [
	["Helper", "ik fk end nub tip top twist roll target pole ctrl mch org lid brow lash socket prop"],
	["Thumb", "thumb finger0"],
	["Index", "index finger1"],
	["Middle", "middle mid finger2"],
	["Ring", "ring finger3"],
	["Little", "little pinky pinkie finger4"],
	["Toes", "toe toes toebase ball"],
	["Foot", "foot ankle"],
	["Hand", "hand wrist"],
	["LowerArm", "forearm lowerarm elbow"],
	["UpperArm", "arm upperarm shldr"],
	["LowerLeg", "lowerleg shin calf knee"],
	["UpperLeg", "upperleg upleg thigh"],
	["Eye", "eye"],
	["Jaw", "jaw"],
	["Head", "head"],
	["Neck", "neck"],
	["Hips", "hips hip pelvis"],
	["Spine", "spine"],
]
const FINGERS: Array = ["Thumb", "Index", "Middle", "Ring", "Little"]
const THUMB_PARTS: Array = ["Metacarpal", "Proximal", "Distal"]
const FINGER_PARTS: Array = ["Proximal", "Intermediate", "Distal"]
const SIDES: Array = ["left", "right"]

# A bone's index for each joint that was found.
var bones: Dictionary = {}

var _skeleton = null
var _words: Array = []
var _sides: Array = []
var _in_palm: Array = []


# `given` has the names of bones that are known already, by joint; "" leaves a joint out.
func _init(skeleton, given: Dictionary) -> void:
	_skeleton = skeleton
	for bone in skeleton.get_bone_count():
		_read_name(skeleton.get_bone_name(bone))
	for joint in given:
		bones[joint] = skeleton.find_bone(given[joint])
		if bones[joint] < 0 and given[joint] != "":
			push_warning("Gestus: the skeleton has no bone \"%s\", which is given for %s" % [given[joint], joint])
	for side in SIDES:
		_find_limb(side, "UpperArm", "LowerArm", "Hand")
		_find_limb(side, "UpperLeg", "LowerLeg", "Foot")
	_find_trunk()
	for side in SIDES:
		_offer(side + "Toes", _first_named("Toes", side, _bone(side + "Foot")))
		_offer(side + "Eye", _first_named("Eye", side, _bone("head")))
		for finger in FINGERS:
			_find_finger(side, finger)
	for joint in bones.keys():
		if bones[joint] < 0:
			bones.erase(joint)


# Lower-case words and single digits. Godot 3.2 prints an error for each use of a RegEx.
func _split(written: String) -> Array:
	var spaced: String = ""
	for at in written.length():
		var letter: String = written[at]
		if letter.to_lower() == letter.to_upper():
			spaced += " %s " % letter if "0123456789".find(letter) >= 0 else " "
		elif at > 0 and not _is_lower(letter) and (_is_lower(written[at - 1]) or _is_lower(written.substr(at + 1, 1))):
			spaced += " " + letter
		else:
			spaced += letter
	return Array(spaced.to_lower().split(" ", false))


func _is_lower(letter: String) -> bool:
	return letter != letter.to_upper()


# A word may be one token, or two in a row.
func _read_name(written: String) -> void:
	var tokens: Array = []
	var last: String = ""
	for token in _split(written):
		tokens += [token, last + token]
		last = token
	var word: String = ""
	for row in WORDS:
		if word == "" and _has_any(tokens, row[1]):
			word = row[0]
	_words.append(word)
	_sides.append("left" if _has_any(tokens, "left l") else "right" if _has_any(tokens, "right r") else "")
	_in_palm.append(_has_any(tokens, "metacarpal carpal palm"))


func _has_any(tokens: Array, spellings: String) -> bool:
	for spelling in spellings.split(" "):
		if tokens.has(spelling):
			return true
	return false


func _bone(joint: String) -> int:
	return bones.get(joint, -1)


func _offer(joint: String, bone: int) -> void:
	if bone >= 0 and not bones.has(joint) and not bones.values().has(bone):
		bones[joint] = bone


# From the root down to the bone itself.
func _line(bone: int) -> Array:
	return [] if bone < 0 else _line(_skeleton.get_bone_parent(bone)) + [bone]


func _fork(a: int, b: int) -> int:
	var fork: int = -1
	for bone in _line(a):
		if _line(b).has(bone):
			fork = bone
	return fork


# The bones below `top`, down to `bottom`, that are no helpers.
func _between(top: int, bottom: int) -> Array:
	var chain: Array = []
	var above: Array = _line(top)
	for bone in _line(bottom):
		if not above.has(bone) and _words[bone] != "Helper":
			chain.append(bone)
	return chain


# The one that is nearest the root, under `top`.
func _first_named(word: String, side: String, top: int) -> int:
	var best: int = -1
	for bone in _words.size():
		if _words[bone] != word or _sides[bone] != side or (_in_palm[bone] and word != "Thumb"):
			continue
		var line: Array = _line(bone)
		if (top < 0 or (bone != top and line.has(top))) and (best < 0 or line.size() < _line(best).size()):
			best = bone
	return best


# Names outrank places, since bones in between may cut a limb into pieces.
func _find_limb(side: String, upper: String, lower: String, tip: String) -> void:
	_offer(side + tip, _first_named(tip, side, -1))
	var chain: Array = _between(-1, _bone(side + tip))
	for bone in chain:
		if _words[bone] == upper or _words[bone] == lower:
			_offer(side + _words[bone], bone)
	# A half body's hands hang from its trunk.
	if chain.size() >= 3 and not _line(_first_named("Head", "", -1)).has(chain[-3]):
		_offer(side + lower, chain[-2])
		_offer(side + upper, chain[-3])


# Rigify numbers its neck and head as parts of the spine.
func _find_head(chest: int) -> void:
	_offer("head", _first_named("Head", "", -1))
	var top: int = chest
	while top >= 0 and _first_named("Spine", "", top) >= 0:
		top = _first_named("Spine", "", top)
	if top != chest:
		_offer("head", top)


# A Biped's thighs hang from its spine, and its shoulders from its neck.
func _find_trunk() -> void:
	var chest: int = _fork(_bone("leftHand"), _bone("rightHand"))
	_find_head(chest)
	var hips: int = _fork(_fork(_bone("leftFoot"), _bone("rightFoot")), chest)
	for bone in _line(hips):
		if _words[bone] == "Hips":
			hips = bone
	_offer("hips", hips if hips >= 0 else _first_named("Hips", "", -1))
	var spine: Array = []
	for bone in _between(_bone("hips"), _bone("head")):
		if _line(chest).has(bone) and _words[bone] != "Neck":
			spine.append(bone)
		else:
			_offer("neck", bone)
	if spine.size() > 0:
		_offer("upperChest", spine[-1])
		_offer("spine", spine[0])
		_offer("chest", spine[spine.size() >> 1])
	_offer("jaw", _first_named("Jaw", "", _bone("head")))
	for side in SIDES:
		var arm: Array = _between(chest, _bone(side + "UpperArm"))
		if arm.size() > 1:
			_offer(side + "Shoulder", arm[0])


func _find_finger(side: String, finger: String) -> void:
	var above: int = _bone(side + "Hand")
	for part in (THUMB_PARTS if finger == "Thumb" else FINGER_PARTS):
		if above >= 0:
			_offer(side + finger + part, _first_named(finger, side, above))
			above = _bone(side + finger + part)
