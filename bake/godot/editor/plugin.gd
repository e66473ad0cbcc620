@tool
extends EditorPlugin
## Rigtool in the editor. It plays characters through the driver, and runs rigtool for the rest.

const RigAdder := preload("adder.gd")
const RigBuilder := preload("builder.gd")
const RigExportFilter := preload("export_filter.gd")
const RigIncludedDialog := preload("included_dialog.gd")
const RigInspection := preload("inspection.gd")
const RigLocator := preload("locator.gd")
const RigOverlay := preload("overlay.gd")
const RigPanel := preload("panel.gd")
const RigProgram := preload("program.gd")
const RigSession := preload("session.gd")
const RigStage := preload("stage.gd")
const RigWorker := preload("worker.gd")

var builder: RigBuilder
var session: RigSession
var stage: RigStage
var overlay: RigOverlay
var inspection: RigInspection
var panel: RigPanel
var adder: RigAdder
var locator: RigLocator
var included_dialog: RigIncludedDialog
var error_dialog: AcceptDialog

var _export_filter: RigExportFilter


func _enter_tree() -> void:
	RigProgram.register()
	builder = RigBuilder.new()
	session = RigSession.new(builder, get_undo_redo())
	stage = RigStage.new(session)
	overlay = RigOverlay.new(session, stage)
	inspection = RigInspection.new(session, stage)
	panel = RigPanel.new(session, stage)
	adder = RigAdder.new(builder)
	locator = RigLocator.new()
	included_dialog = RigIncludedDialog.new(session)
	error_dialog = AcceptDialog.new()
	_export_filter = RigExportFilter.new()
	# The builder leaves the tree first, and ends what the others are waiting for.
	for node: Node in [session, stage, builder]:
		add_child(node)
	for dialog: Window in [locator, included_dialog, error_dialog]:
		EditorInterface.get_base_control().add_child(dialog)
	add_control_to_bottom_panel(panel, "Rigtool")
	add_context_menu_plugin(EditorContextMenuPlugin.CONTEXT_SLOT_FILESYSTEM, adder)
	add_export_plugin(_export_filter)
	set_input_event_forwarding_always_enabled()
	set_force_draw_over_forwarding_enabled()

	adder.failed.connect(_show_error)
	adder.started.connect(make_bottom_panel_item_visible.bind(panel))
	panel.status.locate_pressed.connect(locator.popup_centered)
	panel.states.picked.connect(inspection.inspect)
	panel.visibility_changed.connect(_on_panel_toggled)
	stage.redrawn.connect(update_overlays)
	EditorInterface.get_selection().selection_changed.connect(_follow_selection)
	_follow_selection.call_deferred()


func _exit_tree() -> void:
	EditorInterface.get_selection().selection_changed.disconnect(_follow_selection)
	panel.visibility_changed.disconnect(_on_panel_toggled)
	inspection.withdraw()
	remove_export_plugin(_export_filter)
	remove_context_menu_plugin(adder)
	remove_control_from_bottom_panel(panel)
	for node: Node in [panel, locator, included_dialog, error_dialog]:
		node.queue_free()
	overlay = null
	update_overlays()


func _process(_delta: float) -> void:
	# Deleted, or in a scene that has been closed, reloaded or left for another.
	if session.document and not session.has_fighter_in_tree():
		_close()
		_follow_selection()


func _forward_3d_gui_input(camera: Camera3D, event: InputEvent) -> int:
	return AFTER_GUI_INPUT_STOP if overlay.take_input(camera, event) else AFTER_GUI_INPUT_PASS


func _forward_3d_force_draw_over_viewport(canvas: Control) -> void:
	if overlay:
		overlay.draw(canvas)


func _follow_selection() -> void:
	var selected := EditorInterface.get_selection().get_selected_nodes()
	if selected.is_empty():  # as while the inspector shows a shape
		return
	var node := selected[0]
	while node and not RigSession.is_fighter(node):
		node = node.get_parent()
	if node == null:
		_close()
		return
	if node != session.fighter:
		session.open(node)
	session.select([])
	if node == selected[0]:
		make_bottom_panel_item_visible(panel)
	_on_panel_toggled()


func _close() -> void:
	inspection.withdraw()
	session.open(null)


func _on_panel_toggled() -> void:
	stage.set_shown(panel.is_visible_in_tree())
	if not panel.is_visible_in_tree():
		session.pause_at(session.tick)


func _show_error(error: String) -> void:
	if error.begins_with(RigWorker.NOT_FOUND):
		locator.popup_centered()
	elif error != RigWorker.CLOSED:
		error_dialog.title = "Can't Add the Character"
		error_dialog.dialog_text = error
		error_dialog.dialog_autowrap = true
		error_dialog.popup_centered(Vector2(600, 0) * EditorInterface.get_editor_scale())
