---@param settings table
function love.conf(settings) ---@diagnostic disable-line: duplicate-set-field
  settings.identity, settings.version = "prowl-examples", "11.3"
  settings.window.title = "Prowl"
  settings.window.width, settings.window.height = 1280, 720
  settings.window.highdpi, settings.window.msaa, settings.window.depth = true, 4, 24
  for _, module in ipairs { "audio", "sound", "joystick", "video" } do
    settings.modules[module] = false
  end
end
