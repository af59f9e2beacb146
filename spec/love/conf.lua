-- luacheck: globals love
function love.conf(settings)
  settings.window.width, settings.window.height = 64, 64
  settings.modules.audio, settings.modules.sound, settings.modules.joystick = false, false, false
end

-- An error must end the run, not wait on a blue screen.
function love.errorhandler(message)
  io.stderr:write(debug.traceback(tostring(message), 2), "\n")
  os.exit(1)
end
