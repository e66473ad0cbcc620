extends RefCounted
## Whether the meshes that the player sees go where their bones go.


static func faults(model: Node, plan: Dictionary) -> Array[String]:
	var found: Array[String] = []
	var is_any_carried := false
	for mesh: MeshInstance3D in model.find_children("*", "MeshInstance3D", true, false):
		if not _has_weights(mesh.mesh):
			is_any_carried = is_any_carried or _is_carried(mesh, plan.moving)
			continue
		is_any_carried = true
		var fault := _skin_fault(mesh, plan)
		if fault:
			found.append('the skin of "%s" %s' % [mesh.name, fault])
	if plan.has_meshes and plan.moving and not is_any_carried:
		found.append("the bones move, but no mesh follows them in Godot")
	return found


static func _has_weights(mesh: Mesh) -> bool:
	for surface in mesh.get_surface_count() if mesh is ArrayMesh else 0:
		if mesh.surface_get_format(surface) & Mesh.ARRAY_FORMAT_BONES:
			return true
	return false


static func _is_carried(node: Node, moving: Array) -> bool:
	while node and node is not BoneAttachment3D and String(node.name) not in moving:
		node = node.get_parent()
	return node != null


# Godot draws a vertex at: the mesh's transform, the bone's pose, the bind pose.
static func _skin_fault(mesh: MeshInstance3D, plan: Dictionary) -> String:
	var skeleton := mesh.get_node_or_null(mesh.skeleton) as Skeleton3D
	if skeleton == null or mesh.get_skin_reference() == null:
		return "follows no skeleton in Godot"
	var skin := mesh.get_skin_reference().get_skin()
	var worst_m := 0.0
	var worst_bone := ""
	for bind in skin.get_bind_count():
		var bind_name := skin.get_bind_name(bind)
		var bone := skeleton.find_bone(bind_name) if bind_name else skin.get_bind_bone(bind)
		if bone < 0 or bone >= skeleton.get_bone_count():
			return 'is bound to "%s", which is no bone in Godot' % bind_name
		var pose := skeleton.get_bone_global_pose(bone)
		var drawn := mesh.global_transform * pose * skin.get_bind_pose(bind)
		# A bone may be in several skins, or in none that the file has.
		var binds: Array = plan.binds.get(skeleton.get_bone_name(bone), []).map(_transform)
		var gap_m := INF
		for file_bind: Transform3D in binds if binds else [skin.get_bind_pose(bind)]:
			var wanted := skeleton.global_transform * pose * file_bind
			gap_m = minf(gap_m, _gap_m(drawn, wanted, mesh.mesh.get_aabb()))
		if gap_m > worst_m:
			worst_m = gap_m
			worst_bone = skeleton.get_bone_name(bone)
	if worst_m <= plan.tolerance_m:
		return ""
	return "is up to %.1f mm off its bone %s" % [worst_m * 1000, worst_bone]


static func _transform(c: Array) -> Transform3D:
	return Transform3D(
		Vector3(c[0], c[1], c[2]),
		Vector3(c[3], c[4], c[5]),
		Vector3(c[6], c[7], c[8]),
		Vector3(c[9], c[10], c[11])
	)


static func _gap_m(a: Transform3D, b: Transform3D, box: AABB) -> float:
	var gap_m := 0.0
	for corner in 8:
		var point := box.get_endpoint(corner)
		gap_m = maxf(gap_m, (a * point).distance_to(b * point))
	return gap_m
