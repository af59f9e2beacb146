-- A game without a window, which stops at its first error.
-- luacheck: globals love
---@diagnostic disable: duplicate-set-field -- other games have a conf.lua too

---@param settings table
function love.conf(settings)
  settings.identity = "prowl-package-test"
  for _, module in ipairs { "audio", "graphics", "joystick", "sound", "video", "window" } do
    settings.modules[module] = false
  end
end

---@param message any
function love.errorhandler(message)
  print(debug.traceback(tostring(message)))
  os.exit(1)
end
