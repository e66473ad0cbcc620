@tool
extends RefCounted
## Follows a swing along its arc, to where it first touches a target. An arena has one for them all.

@warning_ignore_start("integer_division")

const RigHit := preload("hit.gd")
const RigPlacement := preload("placement.gd")
const RigPoser := preload("poser.gd")
const RigShape := preload("shape.gd")
const RigSwing := preload("swing.gd")
const RigUnits := preload("units.gd")
## In each tick of the clip. Straight lines between ticks miss one sword hit in twelve.
const _SAMPLES := 16
## In each tick of the clip. The samples lie on the polynomial through these and the one before.
const _POSES := 4
## Such a polynomial strays from its chord by at most this many times as far as its poses do.
const _OVERSHOOT := 2.21
const _STILL_M := 1e-4
const _SAME_DEPTH_M := 1e-5

var _swing: Array
var _hitboxes: Array[RigShape]
var _now: RigPlacement
var _earlier: RigPlacement
var _poser: RigPoser
# The two ends of each hitbox, in each pose.
var _poses: Array[PackedVector3Array] = []
# Holds all of the hitboxes, all through the swing.
var _bounds: AABB


## Turns to another swing, and poses nothing yet. Returns a circle on the ground that the hitboxes
## stay within: x, z and its radius.
func begin(swing: Array, now: RigPlacement, earlier: RigPlacement) -> Vector3:
	_swing = swing
	_hitboxes = swing[RigSwing.HITBOXES]
	_now = now
	_earlier = earlier
	_poses.clear()
	var hero := now.hero
	var feet := now.feet
	_poser = hero.window_poser(_hitboxes)
	var moved_m := feet.distance_to(earlier.feet) if earlier else 0.0
	var is_plain_tick := now.step == RigUnits.SUBTICKS or now.step == 0
	var was_aiming := earlier != null and earlier.aim_steps != 0
	if not (is_plain_tick and now.is_on_a_key()) or was_aiming:
		return Vector3(feet.x, feet.z, hero.reach_m + moved_m)
	var own := _own_bounds()
	var centre := feet + own.get_center().rotated(Vector3.UP, now.yaw_rad)
	var turned_m := absf(now.turn_rad(earlier)) * hero.reach_m if earlier else 0.0
	var radius := Vector2(own.size.x, own.size.z).length() / 2
	return Vector3(centre.x, centre.z, radius + (moved_m + turned_m) * _OVERSHOOT)


## Whether the hitboxes may pass over a circle on the ground: x, z and its radius.
func passes(circle: Vector3) -> bool:
	if _poses.is_empty():
		_pose()
	var centre := Vector3(circle.x, _bounds.position.y, circle.y)
	return centre.distance_to(centre.clamp(_bounds.position, _bounds.end)) <= circle.z


## After [method passes], the first touch, or null.
## Of several at once, that of the highest priority, then the deepest.
func contact(target: RigPlacement, earlier: RigPlacement) -> RigHit:
	var hurtboxes := target.exposed_hurtboxes()
	if hurtboxes.is_empty():
		return null
	# Hurtboxes move little, so straight lines serve for them.
	var to := target.hurtbox_ends()
	var from := earlier.hurtbox_ends() if earlier else to
	var near: Array[RigShape] = []
	for box in hurtboxes:
		var a := 2 * box.index
		var path := AABB(from[a], Vector3.ZERO).expand(to[a]).expand(from[a + 1]).expand(to[a + 1])
		if path.grow(box.radius).intersects(_bounds):
			near.append(box)
	if near.is_empty():
		return null
	var samples := (_poses.size() - 1) / _POSES * _SAMPLES
	for sample in samples + 1:
		var along := float(sample) / samples if samples else 1.0
		var share := lerpf(_swing[RigSwing.FIRST], _swing[RigSwing.LAST], along)
		var hit := _touch(_sampled_ends(sample), near, from, to, share)
		if hit:
			hit.move = _swing[RigSwing.PLAYABLE].name
			hit.state = _swing[RigSwing.PLAYABLE].entry
			if hit.direction.length() < _STILL_M:
				hit.direction = target.feet - _now.feet
			hit.direction = (
				hit.direction.normalized() if hit.direction.length() >= _STILL_M else Vector3.UP
			)
			return hit
	return null


func _pose() -> void:
	var first: float = _swing[RigSwing.FIRST]
	var last: float = _swing[RigSwing.LAST]
	var span := last - first
	var pieces := maxi(1, ceili(_now.step * span / RigUnits.SUBTICKS - 1e-6)) if span > 0.0 else 0
	for pose in pieces * _POSES:
		_poses.append(_ends_at(first + span * pose / (pieces * _POSES)))
	_poses.append(_ends_at(last))
	_bounds = _bounds_of(_poses)


func _ends_at(share: float) -> PackedVector3Array:
	return _now.points_since(_earlier, share, _poser)


# In the attacker's own space, through a whole tick of a lone track. It is the same each time.
func _own_bounds() -> AABB:
	var track := _now.lone.tracks[0].index
	var step := _now.step
	var key := Vector4i(track, _now.lone_time(step), _now.lone_time(0), step)
	if key not in _poser.swept_bounds:
		var poses: Array[PackedVector3Array] = []
		for pose in _POSES + 1:
			poses.append(_poser.pose_track(track, _now.lone_time(step - step * pose / _POSES)))
		_poser.swept_bounds[key] = _bounds_of(poses)
	return _poser.swept_bounds[key]


func _bounds_of(poses: Array[PackedVector3Array]) -> AABB:
	var bounds: AABB
	var last := poses.size() - 1
	for end in poses[0].size():
		var from := poses[0][end]
		var to := poses[last][end]
		var stray_m := 0.0
		for pose in range(1, last):
			stray_m = maxf(stray_m, poses[pose][end].distance_to(from.lerp(to, float(pose) / last)))
		var margin_m := stray_m * _OVERSHOOT + _hitboxes[end / 2].radius + _SAME_DEPTH_M
		var path := AABB(from, Vector3.ZERO).expand(to).grow(margin_m)
		bounds = bounds.merge(path) if end else path
	return bounds


func _sampled_ends(sample: int) -> PackedVector3Array:
	if sample % (_SAMPLES / _POSES) == 0:
		return _poses[sample / (_SAMPLES / _POSES)]
	# Lagrange's weights for five poses, at x = 0 to 4.
	var start := sample / _SAMPLES * _POSES
	var x := float(sample % _SAMPLES * _POSES) / _SAMPLES
	var all := x * (x - 1.0) * (x - 2.0) * (x - 3.0) * (x - 4.0)
	var ends := _poses[start].duplicate()
	for end in ends.size():
		var origin := ends[end]
		ends[end] += (
			(_poses[start + 1][end] - origin) * (all / (-6.0 * (x - 1.0)))
			+ (_poses[start + 2][end] - origin) * (all / (4.0 * (x - 2.0)))
			+ (_poses[start + 3][end] - origin) * (all / (-6.0 * (x - 3.0)))
			+ (_poses[start + 4][end] - origin) * (all / (24.0 * (x - 4.0)))
		)
	return ends


# At one place. Rounding doesn't decide: near ties go to the first listed.
# The hit's direction is left as the hitbox's motion.
func _touch(
	ends: PackedVector3Array,
	hurtboxes: Array[RigShape],
	from: PackedVector3Array,
	to: PackedVector3Array,
	share: float
) -> RigHit:
	var hit: RigHit
	var deepest_m := 0.0
	var struck_end := 0
	var along := 0.0
	for end in range(0, ends.size(), 2):
		var hitbox := _hitboxes[end / 2]
		var a := ends[end]
		var b := ends[end + 1]
		for box in hurtboxes:
			var index := 2 * box.index
			var c := from[index].lerp(to[index], share)
			var d := from[index + 1].lerp(to[index + 1], share)
			var on_hurt := Geometry3D.get_closest_point_to_segment(_crossing(a, b, c, d), c, d)
			var on_hit := Geometry3D.get_closest_point_to_segment(on_hurt, a, b)
			var radii := hitbox.radius + box.radius
			var depth_m := radii - on_hit.distance_to(on_hurt)
			if depth_m < 0.0 or (hit and not _outranks(box, depth_m, hit.hurtbox, deepest_m)):
				continue
			hit = RigHit.new()
			hit.hitbox = hitbox
			hit.hurtbox = box
			hit.point = on_hurt.lerp(on_hit, box.radius / radii)
			deepest_m = depth_m
			struck_end = end
			along = a.distance_to(on_hit) / a.distance_to(b) if a != b else 0.0
	if hit:
		hit.direction = _motion(struck_end, along, share)
	return hit


# How a point of a hitbox moved, over the sixteenth of the tick that led to `share`.
func _motion(end: int, along: float, share: float) -> Vector3:
	var start := maxf(share - 1.0 / _SAMPLES, 0.0)
	var before := _ends_at(start)
	var after := _ends_at(start + 1.0 / _SAMPLES)
	return (after[end] - before[end]).lerp(after[end + 1] - before[end + 1], along)


static func _outranks(box: RigShape, depth_m: float, best: RigShape, deepest_m: float) -> bool:
	if box.priority == best.priority:
		return depth_m > deepest_m + _SAME_DEPTH_M
	return box.priority > best.priority


# The point of ab that is nearest to where the endless lines ab and cd come nearest.
static func _crossing(a: Vector3, b: Vector3, c: Vector3, d: Vector3) -> Vector3:
	var normal := (b - a).cross(d - c)
	var squared := normal.length_squared()
	if squared <= 1e-18:
		return a
	return a.lerp(b, clampf((c - a).cross(d - c).dot(normal) / squared, 0.0, 1.0))
