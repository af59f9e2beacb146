-- Holds the one scene that is open. A scene is a class with `new`, and with a method for each callback that it wants.
local stage = { name = "menu", scene = {} }

local MODULES = { menu = "menu", stealth = "stealth.game", rts = "rts.game", ruins = "ruins.game", lab = "lab.game" }

---@param name string
---@return table scene
function stage.make(name)
  local module = MODULES[name] or error(("there is no example '%s': try stealth, rts, ruins or lab"):format(name), 0)
  return require(module).new()
end

---@param name string
function stage.open(name)
  love.mouse.setRelativeMode(false)
  stage.name, stage.scene = name, stage.make(name)
end

---@param callback string
---@param ... any
function stage.send(callback, ...)
  if stage.scene[callback] then stage.scene[callback](stage.scene, ...) end
end

return stage
