-- An NPC's progress through its behaviour, as plain data. Progress that no longer fits the behaviour, because that has
-- been edited since, is dropped, and so is a script's: those parts start again.
local plain = require "prowl.world.plain"

local progress = {}

---@param task table
---@param npc prowl.Npc
---@return table
function progress.save(task, npc)
  local kind = task.node.kind
  local saved = { kind = kind.name, status = task.status, detail = task.detail, drives = npc.driver == task or nil }
  saved.active, saved.fields = task.active and not kind.restarts, {}
  for field in next, kind.fields or {} do
    saved.fields[field] = task[field]
  end
  for i = 1, kind.restarts and 0 or #task do
    saved[i] = progress.save(task[i], npc)
  end
  return saved
end

local function fits(task, saved)
  local kind = task.node.kind
  if type(saved) ~= "table" or saved.kind ~= kind.name or #saved ~= #task or type(saved.fields) ~= "table" then
    return false
  end
  for field, first in next, kind.fields or {} do
    if type(saved.fields[field]) ~= type(first) then return false end
  end
  return true
end

---Fills in a new task.
---@param task table
---@param saved any
---@return table? driver the task that was moving the NPC
function progress.load(task, saved)
  if not fits(task, saved) then return nil end
  task.active = saved.active == true
  task.status = type(saved.status) == "string" and saved.status
  task.detail = type(saved.detail) == "string" and saved.detail
  for field in next, task.node.kind.fields or {} do
    task[field] = plain.copy(saved.fields[field])
  end
  local driver = saved.drives and task.active and task or nil
  for i = 1, #task do
    driver = progress.load(task[i], saved[i]) or driver
  end
  return driver
end

return progress
