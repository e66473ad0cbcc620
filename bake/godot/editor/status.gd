@tool
extends HBoxContainer
## The panel's last line: what went wrong, or what rigtool is doing, or what the move hits.

## The user wants to say where rigtool is.
signal locate_pressed

const RigSession := preload("session.gd")
const RigWidgets := preload("widgets.gd")
const RigWorker := preload("worker.gd")

var message := Label.new()
var retry_button: Button

var _session: RigSession
var _icon := TextureRect.new()
var _activity := Label.new()
var _dismiss: Button
var _locate: Button


func _init(session: RigSession) -> void:
	_session = session
	_icon.stretch_mode = TextureRect.STRETCH_KEEP_CENTERED
	message.size_flags_horizontal = Control.SIZE_EXPAND_FILL
	message.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	message.max_lines_visible = 3
	message.mouse_filter = Control.MOUSE_FILTER_PASS
	retry_button = RigWidgets.tool_button(
		"Reload", "Make the edit again.", func() -> void: session.document.retry(), "Try Again"
	)
	_dismiss = RigWidgets.tool_button(
		"Close", "Dismiss", func() -> void: session.document.dismiss()
	)
	_locate = RigWidgets.tool_button("Folder", "", locate_pressed.emit, "Install or Locate…")
	for control: Control in [_icon, message, retry_button, _dismiss, _locate, _activity]:
		add_child(control)
	var builder := session.builder
	for change: Signal in [
		session.document_changed,
		session.take_changed,
		session.dummy_changed,
		builder.errors_changed,
		builder.writer.activity_changed,
		builder.reader.activity_changed,
	]:
		change.connect(_update)
	_update()


func _update() -> void:
	var builder := _session.builder
	var document := _session.document
	var rejection := document.rejection if document else ""
	var error: String = builder.errors.get("", rejection)
	if error.is_empty() and document:
		error = builder.errors.get(document.path, "")
	var doing := builder.writer.activity if builder.writer.activity else builder.reader.activity
	_activity.text = doing + "…" if doing else ""
	_icon.visible = error != ""
	_icon.texture = RigWidgets.icon("StatusError")
	error = error.replace(ProjectSettings.globalize_path("res://"), "res://")
	message.text = error if error else _describe_hits()
	message.tooltip_text = error
	retry_button.visible = rejection != "" and document.can_retry()
	_dismiss.visible = rejection != ""
	_locate.visible = error.begins_with(RigWorker.NOT_FOUND)


func _describe_hits() -> String:
	if _session.take == null:
		return ""
	var parts := PackedStringArray()
	for landing in _session.take.landings if _session.dummy else []:
		parts.append("%s on tick %d" % [landing.hit.hurtbox.name, landing.tick])
	if parts:
		return "%s hits the dummy's %s." % [_session.state, ", and ".join(parts)]
	if _session.dummy and _session.character.state(_session.state).get("hits"):
		return "%s misses the dummy. Drag the dot at its feet." % _session.state
	return "Edits are saved to %s." % ProjectSettings.localize_path(_session.document.path)
