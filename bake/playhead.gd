extends RefCounted
## Which state a character is in, on which tick. The Python and C# readers follow the same rules.
## Call advance() once a tick, then play() if a new state starts on that tick.

const BakedCharacter := preload("baked_character.gd")
const _SAVED: Array[String] = [
	"state", "tick", "blend", "previous", "previous_tick", "previous_blend", "fade_ticks"
]

var state: String
var tick := 0
## The position in the state's blend space; in 1D, x alone counts.
var blend := Vector2.ZERO
## The state that is fading out, or "".
var previous := ""
var previous_tick := 0
var previous_blend := Vector2.ZERO
var fade_ticks := 0.0

var _character: BakedCharacter


func _init(character: BakedCharacter) -> void:
	_character = character
	state = character.facts.first_state


## Starts a state on this tick, fading from the current one. A running fade is cut.
## An unknown name is an error, and changes nothing.
func play(name: String) -> bool:
	if _character.state(name).is_empty():
		return false
	if tick > 0:  # else the current state never showed, and the older one fades out
		previous = state
		previous_tick = tick
		previous_blend = blend
	state = name
	tick = 0
	fade_ticks = _character.fade_ticks(previous, name)
	_end_fade()
	return true


## Jumps to a state and tick, with no fade.
func seek(name: String, to_tick: int) -> bool:
	if _character.state(name).is_empty():
		return false
	state = name
	tick = maxi(to_tick, 0)
	previous = ""
	return true


func advance() -> void:
	tick += 1
	previous_tick += 1
	_end_fade()
	var facts := _character.state(state)
	if facts.next != null and tick >= facts.ticks:
		play(facts.next)


## Whether this tick lies in a {start, ticks} window.
func is_in(window: Dictionary) -> bool:
	return tick >= window.start and tick < window.start + window.ticks


func is_invulnerable() -> bool:
	return _character.state(state).invulnerable.any(is_in)


func snapshot() -> Array:
	return _SAVED.map(get)


func restore(saved: Array) -> void:
	for i in _SAVED.size():
		set(_SAVED[i], saved[i])


## The tracks that show now, in the order in which Godot blends them.
func layers() -> Array:
	if not previous:
		return _layers(state, tick, blend, 1.0)
	var weight := (tick + 1) / fade_ticks
	return _layers(state, tick, blend, weight) + _layers(previous, previous_tick, previous_blend, 1 - weight)


func _end_fade() -> void:
	if previous == state or tick + 1 >= fade_ticks - 1e-4:
		previous = ""


func _layers(name: String, at_tick: int, at: Vector2, weight: float) -> Array:
	var facts := _character.state(name)
	var shares := _blend_weights(facts.blend, at) if facts.blend else {0: 1.0}
	var found := []
	for point: int in facts.tracks.size():
		if shares.get(point, 0.0) > 0:
			var share: float = weight * shares[point]
			found.append({track = facts.tracks[point], tick = at_tick, loops = facts.loop != "none", weight = share})
	return found


# The weight of each point near `at`. Outside the points, the nearest edge counts.
static func _blend_weights(space: Dictionary, at: Vector2) -> Dictionary:
	var here := at if space.dimensions == 2 else Vector2(at.x, 0)
	var offsets: Array = space.positions.map(func(p: Array) -> Vector2: return Vector2(p[0], p[1]) - here)
	if space.discrete or offsets.size() == 1:
		var distances := offsets.map(func(offset: Vector2) -> float: return offset.length_squared())
		return {distances.find(distances.min()): 1.0}

	var edges: Array[Vector2i] = []
	for corners: Array in space.triangles:
		var t := Vector3i(corners[0], corners[1], corners[2])
		var areas := Vector3(
			offsets[t.y].cross(offsets[t.z]), offsets[t.z].cross(offsets[t.x]), offsets[t.x].cross(offsets[t.y])
		)
		areas /= areas.x + areas.y + areas.z
		if areas[areas.min_axis_index()] >= 0:
			return {t.x: areas.x, t.y: areas.y, t.z: areas.z}
		edges.append_array([Vector2i(t.x, t.z), Vector2i(t.y, t.x), Vector2i(t.z, t.y)])
	if edges.is_empty():
		var order := range(offsets.size())
		order.sort_custom(func(i: int, j: int) -> bool: return offsets[i].x < offsets[j].x)
		for i in order.size() - 1:
			edges.append(Vector2i(order[i], order[i + 1]))

	var best := {}
	var best_distance := INF
	for edge in edges:
		var start: Vector2 = offsets[edge.x]
		var span: Vector2 = offsets[edge.y] - start
		var share := clampf(-start.dot(span) / span.length_squared(), 0, 1)
		if (start + span * share).length() < best_distance:
			best_distance = (start + span * share).length()
			best = {edge.x: 1 - share, edge.y: share}
	return best
