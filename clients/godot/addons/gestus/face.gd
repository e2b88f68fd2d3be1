# Puts weights on the blend shapes of a model's meshes, in the spellings of ARKit, Oculus, VRChat, VRM and VRoid.

# Other spellings of our shapes, as `_key` writes them.
const ALIASES: Dictionary = {
	"aa": "a mtha",
	"ih": "i mthi",
	"ou": "u mthu",
	"ee": "e mthe",
	"oh": "o mtho",
	"blink": "eyeclose",
	"blinkLeft": "eyecloseleft",
	"blinkRight": "eyecloseright",
	"happy": "joy alljoy",
	"angry": "allangry",
	"sad": "sorrow allsorrow",
	"relaxed": "fun allfun",
	"surprised": "allsurprised",
	"viseme_I": "visemeih",
	"viseme_O": "visemeoh",
	"viseme_U": "visemeou",
	"jawOpen": "mouthopen",
	"eyeBlinkLeft": "blinkleft blink eyesclosed",
	"eyeBlinkRight": "blinkright",
}

# The `face` to ask the server for.
var shape_set: String = "arkit"
var has_mouth: bool = false

var _engine = null
var _given: Dictionary = {}
var _morphs: Dictionary = {} # by key, each a list of [mesh instance, index, name]
var _targets: Dictionary = {} # the same, by our names
var _driven: Array = []


# `shape_map` has the name of a blend shape for any of ours; "" leaves it out.
func _init(engine, meshes: Array, shape_map: Dictionary) -> void:
	_engine = engine
	_given = shape_map
	for instance in meshes:
		if instance.mesh != null and instance.mesh.is_class("ArrayMesh"):
			for index in instance.mesh.get_blend_shape_count():
				var written: String = str(instance.mesh.get_blend_shape_name(index))
				_morphs[_key(written)] = _morphs.get(_key(written), []) + [[instance, index, written]]
	for shape in _given:
		if _given[shape] != "" and not _shows(shape):
			push_warning("Gestus: no mesh has the blend shape \"%s\", which is given for %s" % [_given[shape], shape])
	if _shows("jawOpen") and _shows("mouthFunnel"):
		shape_set = "arkit"
	elif _shows("viseme_aa"):
		shape_set = "arkit+visemes"
	elif _shows("aa"):
		shape_set = "vrm"
	has_mouth = shape_set != "arkit" or _shows("jawOpen")


# A shape that is no longer driven is zeroed once, and then left to the game.
func show_weights(weights: Dictionary) -> void:
	for shape in _driven:
		if not weights.has(shape):
			_show(shape, 0.0)
	for shape in weights:
		_show(shape, weights[shape])
	_driven = weights.keys()


func _show(shape: String, weight: float) -> void:
	for morph in _morphs_of(shape):
		_engine.set_blend_shape(morph[0], morph[1], morph[2], weight)


func _shows(shape: String) -> bool:
	return _morphs_of(shape).size() > 0


func _morphs_of(shape: String) -> Array:
	if not _targets.has(shape):
		var keys: Array = [_key(_given.get(shape, shape))]
		if not _given.has(shape):
			keys += Array(ALIASES.get(shape, "").split(" ", false))
		_targets[shape] = []
		for key in keys:
			if _targets[shape].size() == 0:
				_targets[shape] = _morphs.get(key, [])
	return _targets[shape]


# Without case, punctuation or a namespace, and with its side spelt out.
func _key(written: String) -> String:
	var key: String = written.to_lower()
	for side in ["left", "right"]:
		for ending in ["_" + side[0], "." + side[0]]:
			if key.ends_with(ending):
				key = key.trim_suffix(ending) + side
	for separator in [".", "fcl_"]:
		key = Array(key.split(separator)).back()
	if key.begins_with("v_"):
		key = "viseme" + key.trim_prefix("v_")
	return key.replace("_", "").replace("-", "").replace(" ", "")
