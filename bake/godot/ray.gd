@tool
extends RefCounted
## A ray against capsules. A moving sphere is a ray against capsules that are that much thicker.

const RigNote := preload("note.gd")
const RigPlacement := preload("placement.gd")
const RigRayHit := preload("ray_hit.gd")
const RigShape := preload("shape.gd")
const _SAME_DISTANCE_M := 1e-5

## The nearest so far, or null.
var hit: RigRayHit

var _origin: Vector3
var _heading: Vector3
var _most_m: float
var _radius: float


func _init(origin: Vector3, direction: Vector3, metres: float, radius: float) -> void:
	_origin = origin
	_heading = direction.normalized()
	_most_m = metres
	_radius = radius


## Whether it passes over the ground that a fighter's hurtboxes may cover.
func passes(note: Array) -> bool:
	var feet: Vector3 = note[RigNote.FEET]
	var offset := Vector2(feet.x - _origin.x, feet.z - _origin.z)
	var heading := Vector2(_heading.x, _heading.z)
	var along_m := clampf(offset.dot(heading) / maxf(heading.length_squared(), 1e-18), 0.0, _most_m)
	return offset.distance_to(heading * along_m) <= note[RigNote.GIRTH_M] + _radius


func try(id: Variant, target: RigPlacement) -> void:
	for box in target.exposed_hurtboxes():
		var a := target.hurtbox_ends()[2 * box.index]
		var b := target.hurtbox_ends()[2 * box.index + 1]
		var metres := _to_capsule(a, b, box.radius + _radius)
		if is_finite(metres) and metres <= _most_m and _is_first(metres, box):
			var centre := _origin + _heading * metres
			var outward := centre - Geometry3D.get_closest_point_to_segment(centre, a, b)
			hit = RigRayHit.new()
			hit.target = id
			hit.hurtbox = box
			hit.metres = metres
			hit.normal = outward.normalized() if outward else -_heading
			hit.point = centre - hit.normal * minf(_radius, outward.length())


func _is_first(metres: float, box: RigShape) -> bool:
	if hit and absf(metres - hit.metres) <= _SAME_DISTANCE_M:
		return box.priority > hit.hurtbox.priority
	return hit == null or metres < hit.metres


# 0 from inside, and infinity for a miss.
func _to_capsule(a: Vector3, b: Vector3, radius: float) -> float:
	if _origin.distance_to(Geometry3D.get_closest_point_to_segment(_origin, a, b)) <= radius:
		return 0.0
	# Across its axis a capsule's side is a circle, and so a sphere serves for all three parts.
	var axis := a.direction_to(b)
	var offset := _origin - a
	var across := _heading - axis * axis.dot(_heading)
	var to_side := _to_sphere(offset - axis * axis.dot(offset), across, radius)
	var along := axis.dot(offset) + axis.dot(_heading) * to_side
	var to_caps := minf(
		_to_sphere(offset, _heading, radius), _to_sphere(_origin - b, _heading, radius)
	)
	return minf(to_side, to_caps) if along >= 0.0 and along <= a.distance_to(b) else to_caps


# When a point that starts at `offset` from the centre enters the sphere.
static func _to_sphere(offset: Vector3, velocity: Vector3, radius: float) -> float:
	var squared := maxf(velocity.length_squared(), 1e-18)
	var nearest := -offset.dot(velocity) / squared
	var inside := radius * radius - (offset + velocity * nearest).length_squared()
	var entry := nearest - sqrt(maxf(inside, 0.0) / squared)
	return entry if inside >= 0.0 and entry >= 0.0 else INF
