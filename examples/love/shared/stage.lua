-- Holds the one scene that is open. A scene is a class with `new`, and with a method for each callback that it wants.
local stage = { name = "menu", scene = {} }

stage.EXAMPLES = { "stealth", "house", "garrison", "cave", "rts", "ruins", "lab" }

---@param name string
---@return table scene
function stage.make(name)
  if name == "menu" then return require("menu").new() end
  for _, example in ipairs(stage.EXAMPLES) do
    if name == example then return require(name .. ".game").new() end
  end
  error(("there is no example '%s': try %s"):format(name, table.concat(stage.EXAMPLES, ", ")), 0)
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
