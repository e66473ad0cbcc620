@tool
extends RefCounted
## A character's JSON as tables. Shared by all its playheads, and never changed.

const RigPlayable := preload("playable.gd")
const RigShape := preload("shape.gd")
const RigTrack := preload("track.gd")
const RigUnits := preload("units.gd")

var name: String
var first_state: String
## The base's is "".
var layer_names: Array[String] = [""]
var blend_steps_per_unit := float(1 << 19)
var hurtboxes: Array[RigShape] = []
## Those that are on when no state switches any.
var usual_hurtboxes: Array[RigShape] = []
var tracks: Dictionary[String, RigTrack] = {}
var states: Dictionary[String, RigPlayable] = {}
## The states by their numbers.
var numbered: Array[RigPlayable] = [null]
## An expression counts as a condition named by its text.
var condition_bits: Dictionary[String, int] = {}
## Each length that a fade can have, ascending.
var fades: Array[int] = []

var _tick_rate: int
var _layer_fades: Array[int] = []


func _init(sidecar: Dictionary) -> void:
	name = sidecar.name
	first_state = sidecar.first_state
	_tick_rate = sidecar.tick_rate
	_layer_fades.append(_add_fade(sidecar.fade))
	for layer: Dictionary in sidecar.get("layers", []):
		layer_names.append(layer.name)
		_layer_fades.append(_add_fade(layer.fade))
	for entry: Dictionary in sidecar.hurtboxes:
		hurtboxes.append(RigShape.new(entry, hurtboxes.size()))
		if hurtboxes[-1].enabled:
			usual_hurtboxes.append(hurtboxes[-1])
	usual_hurtboxes.make_read_only()
	for track: String in sidecar.tracks:
		tracks[track] = RigTrack.new(track, sidecar.tracks[track], tracks.size())
	for state: Dictionary in sidecar.states.values():
		if state.get("blend"):
			_make_room_for(state.blend.bounds[0] + state.blend.bounds[1])
	for state: String in sidecar.states:
		_add_state(state, sidecar.states[state])
	for link: Dictionary in sidecar.transitions:
		_add_link(link)
	fades.sort()


## An unknown name is an error, and gives null.
func playable(state: String) -> RigPlayable:
	if not states.has(state):
		report_unknown("state", state, states.keys())
	return states.get(state)


## An unknown name is an error, and gives -1.
func layer_index(layer: String) -> int:
	if layer not in layer_names:
		report_unknown("layer", layer, layer_names.slice(1))
	return layer_names.find(layer)


func fade(layer: int, old: RigPlayable, new: RigPlayable) -> int:
	var usual := _layer_fades[layer]
	return old.fades.get(new.name, usual) if old and new else usual


func report_unknown(kind: String, unknown: String, known: Array) -> void:
	var advice := ""
	var best := 0.4
	for each: String in known:
		var likeness := each.to_lower().similarity(unknown.to_lower())
		if likeness > best:
			best = likeness
			advice = ' Did you mean "%s"?' % each
	push_error('%s has no %s "%s".%s' % [name, kind, unknown, advice])


func _add_fade(seconds: float) -> int:
	var subticks := RigUnits.to_steps(
		seconds, _tick_rate * RigUnits.SUBTICKS, 0, RigUnits.MOST_SPAN
	)
	if subticks not in fades:
		fades.append(subticks)
	return subticks


func _make_room_for(bounds: Array) -> void:
	for bound: float in bounds:
		while absf(bound) * blend_steps_per_unit > 1 << 19:
			blend_steps_per_unit /= 2


func _add_state(state: String, entry: Dictionary) -> void:
	var own_tracks: Array[RigTrack] = []
	for track: String in entry.tracks:
		own_tracks.append(tracks[track])
	var added := RigPlayable.new(entry, own_tracks, blend_steps_per_unit)
	added.name = state
	added.number = numbered.size()
	added.layer = layer_names.find(entry.layer) if entry.get("layer") else RigUnits.BASE
	states[state] = added
	numbered.append(added)


func _add_link(link: Dictionary) -> void:
	var source := states[link.from]
	var at_end: bool = link.get("at_end", false)
	var needed := 0
	source.fades[link.to] = _add_fade(link.fade)
	for key: String in ["condition", "expression"]:
		if link.get(key):
			needed |= condition_bits.get_or_add(link[key], 1 << condition_bits.size())
	if link.get("expression"):
		source.expressions.append(link.expression)
	if needed:
		source.guards.append({to = link.to, conditions = needed, at_end = at_end})
	if not at_end:
		source.requests.append(link.to)
