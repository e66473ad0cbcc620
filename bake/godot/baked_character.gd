@tool
class_name RigtoolCharacter
extends RefCounted
## A built character's data: NAME.json, NAME_skeleton.bin and NAME_joints.dat.
##
## It needs no scene, so a headless server can use it.
## [codeblock]
## var hero := RigtoolCharacter.open("res://hero/hero.json")
## var playhead := hero.playhead()
## for box in hero.hurtboxes(playhead, feet, yaw_rad):
##     print(box.name, box.a, box.b, box.radius)
## [/codeblock]

const RigCharacter := preload("baked_character.gd")
const RigJoints := preload("joints.gd")
const RigPacker := preload("packer.gd")
const RigPlayhead := preload("playhead.gd")
const RigPoser := preload("poser.gd")
const RigRules := preload("rules.gd")
const RigShape := preload("shape.gd")
const RigSidecar := preload("sidecar.gd")
const RigSkel := preload("skel.gd")
const RigUnits := preload("units.gd")
# For a JSON that gives no extent.
const _ANYWHERE_M := 1e6

## Where its JSON is.
var path: String
## The parsed JSON. FORMAT.md lists its keys.
var sidecar: Dictionary
## Equal on two machines if they have the same build, in any of the three languages.
@warning_ignore("shadowed_global_identifier") var hash: String
## No part of any shape gets further than this from the feet, across the ground.
var reach_m: float
var rules: RigRules
var packer: RigPacker
## Poses all the points.
var poser: RigPoser
## Poses the two ends of each hurtbox.
var hurtbox_poser: RigPoser

var _joints: RigJoints
var _window_posers: Dictionary[RigShape, RigPoser] = {}
var _girths_m := PackedFloat64Array()


## Returns null, with an error that says why, if a file is missing, damaged or from another build.
static func open(json_path: String) -> RigCharacter:
	var stem := json_path.get_basename()
	var text := FileAccess.get_file_as_string(json_path)
	var bake := _read_binary(stem, "_skeleton.bin", &"skeleton")
	return from_data(text, bake, _read_binary(stem, "_joints.dat", &"joints"), json_path)


## As [method open], from the contents of the three files.
static func from_data(
	json: String, skeleton: PackedByteArray, joints: PackedByteArray, json_path := "The JSON"
) -> RigCharacter:
	var character := RigCharacter.new()
	character.path = json_path
	var fault := character._read(json.trim_prefix("\ufeff").replace("\r\n", "\n"), skeleton, joints)
	if fault:
		push_error("%s: %s. Run `rigtool build`." % [json_path, fault])
		return null
	return character


## Whether two of the capsules that [method hurtboxes] and [method hitboxes] give overlap.
static func touches(first: Dictionary, second: Dictionary) -> bool:
	var ends := Geometry3D.get_closest_points_between_segments(first.a, first.b, second.a, second.b)
	return ends[0].distance_to(ends[1]) <= first.radius + second.radius


## A new playhead on tick 0 of the first state, or the one that [method RigtoolPlayhead.to_bytes]
## saved. Bad bytes are an error, and give null.
func playhead(saved: Variant = null) -> RigPlayhead:
	var made := RigPlayhead.new(self)
	return made if saved == null or made.restore(saved) else null


## What the JSON says of a state, with its [code]tags[/code] and [code]data[/code].
## An unknown name is an error, and gives {}.
func state(name: String) -> Dictionary:
	var playable := rules.playable(name)
	return playable.entry if playable else {}


## For a mix of your own: a track on a tick, looping as the JSON says.
## An unknown track is an error, and gives {}.
func layer(track: String, tick: float, weight := 1.0) -> Dictionary:
	if not rules.tracks.has(track):
		rules.report_unknown("track", track, rules.tracks.keys())
		return {}
	var time := RigUnits.to_steps(tick, RigUnits.SUBTICKS, -RigUnits.MOST_TIME, RigUnits.MOST_TIME)
	time = posmod(time, rules.tracks[track].period) if rules.tracks[track].loops else maxi(time, 0)
	return {track = track, time = time, weight = weight, layer = RigUnits.BASE}


## Every point in game metres from the feet, for a recipe or for layers that add up to 1.
func points(recipe: Array, aim_pitch_rad := 0.0) -> PackedVector3Array:
	var packed := PackedFloat64Array()
	for slot: Dictionary in recipe:
		packed.append_array([rules.tracks[slot.track].index, slot.time, slot.weight, slot.layer])
	return poser.pose(packed, aim_pitch_rad).duplicate()


## Every point in the world. For a capsule's centre, add [code]sidecar.model_y_offset[/code] to its
## Y to get [param feet].
func pose(of: RigPlayhead, feet := Vector3.ZERO, yaw_rad := 0.0) -> PackedVector3Array:
	var own := poser.pose(of.packed_recipe(0, of.blend_steps), of.aim_pitch_rad)
	return Transform3D(Basis(Vector3.UP, yaw_rad), feet) * own


## The hurtboxes that are switched on, as [code]{name, a, b, radius}[/code] in the world.
func hurtboxes(of: RigPlayhead, feet := Vector3.ZERO, yaw_rad := 0.0) -> Array:
	return _capsules(of.live_hurtboxes(), pose(of, feet, yaw_rad))


## The hitboxes whose window is open on this tick. A [RigtoolArena] sweeps them, and so misses less.
func hitboxes(of: RigPlayhead, feet := Vector3.ZERO, yaw_rad := 0.0) -> Array:
	var shapes := of.open_hitboxes()
	return _capsules(shapes, pose(of, feet, yaw_rad)) if shapes else []


## The hurtboxes that are switched on, with their tags and data.
func live_hurtboxes(of: RigPlayhead) -> Array[RigShape]:
	return of.live_hurtboxes()


## Poses the two ends of each hitbox of one window.
func window_poser(window: Array[RigShape]) -> RigPoser:
	if window[0] not in _window_posers:
		_window_posers[window[0]] = _poser_of_ends(window)
	return _window_posers[window[0]]


## How far from the feet, across the ground, the hurtboxes get on a track's whole ticks.
func girth_m(track: int) -> float:
	if _girths_m[track] < 0.0:
		_girths_m[track] = 0.0
		for key in _joints.table.frame_counts[track]:
			var ends := hurtbox_poser.pose_track(track, key * RigUnits.SUBTICKS)
			for end in ends.size():
				var out_m := Vector2(ends[end].x, ends[end].z).length()
				_girths_m[track] = maxf(_girths_m[track], out_m + rules.hurtboxes[end >> 1].radius)
	return _girths_m[track]


# An export leaves out files that aren't resources, so a build also puts them into one that is.
static func _read_binary(stem: String, ending: String, key: StringName) -> PackedByteArray:
	if FileAccess.file_exists(stem + ending) or not ResourceLoader.exists(stem + "_export.tres"):
		return FileAccess.get_file_as_bytes(stem + ending)
	return load(stem + "_export.tres").get_meta(key, PackedByteArray())


static func _capsules(shapes: Array[RigShape], world: PackedVector3Array) -> Array:
	var placed := []
	for each in shapes:
		placed.append(
			{name = each.name, a = world[each.a], b = world[each.b], radius = each.radius}
		)
	return placed


func _poser_of_ends(shapes: Array[RigShape]) -> RigPoser:
	var ends := PackedInt32Array()
	for shape in shapes:
		ends.append_array([shape.a, shape.b])
	return RigPoser.new(_joints, ends)


# Returns the fault, or "".
func _read(json: String, skeleton: PackedByteArray, joints: PackedByteArray) -> String:
	sidecar = RigSidecar.parse(json)
	if sidecar.is_empty():
		return "it is missing, damaged, or not format version %d" % RigSidecar.FORMAT_VERSION
	var channel_count := 0
	for joint: Dictionary in sidecar.joints:
		channel_count = maxi(channel_count, joint.channels.max() + 1)
	var bake := _read_skel(skeleton, "_skeleton.bin", sidecar.points.size(), 0)
	var table := _read_skel(joints, "_joints.dat", channel_count, 1)
	if bake == null or table == null:
		var ending := "_joints.dat" if bake else "_skeleton.bin"
		return "its %s is missing, has been changed, or is from another build" % ending
	hash = json.sha256_text()
	reach_m = sidecar.extent if sidecar.get("extent") else _ANYWHERE_M
	if sidecar.get("ground_extent"):
		reach_m = sidecar.ground_extent
	rules = RigRules.new(sidecar)
	packer = RigPacker.new(rules)
	_joints = RigJoints.new(sidecar, bake, table)
	poser = RigPoser.new(_joints, range(sidecar.points.size()))
	hurtbox_poser = _poser_of_ends(rules.hurtboxes)
	_girths_m.resize(rules.tracks.size())
	_girths_m.fill(-1.0)
	return ""


# Null unless it has the JSON's hash and tracks, each with at most `spare` more frames.
func _read_skel(data: PackedByteArray, ending: String, width: int, spare: int) -> RigSkel:
	var skel := RigSkel.new()
	if not skel.read(data) or skel.width != width or skel.names != sidecar.tracks.keys():
		return null
	for track in skel.names.size():
		if skel.frame_counts[track] - sidecar.tracks[skel.names[track]].frames not in [0, spare]:
			return null
	var hasher := HashingContext.new()
	hasher.start(HashingContext.HASH_SHA256)
	hasher.update(data)
	return (
		skel if hasher.finish().hex_encode() == sidecar.outputs.get(sidecar.name + ending) else null
	)
