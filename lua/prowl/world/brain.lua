-- Runs each NPC's behaviour, and keeps a fault in one from touching the others.
local behaviours = require "prowl.world.save_behaviours"
local motion = require "prowl.behaviour.motion"
local sandbox = require "prowl.mod.sandbox"
local traceback = require "prowl.behaviour.script_traceback"
local tree = require "prowl.behaviour.tree"

local brain = {}
local tick, REST, LONG_REST = tree.tick, motion.REST, motion.LONG_REST

local FAR_REST = 1 -- in place of REST, beyond the focus
local OVERDRAFT = require("prowl.world.work").OVERDRAFT
local TURNS = 16 -- in so many updates every NPC has a turn, however overdrawn they are

---Cleans up after the NPC's behaviour, and starts another or none.
---@param npc prowl.Npc
---@param behaviour prowl.Behaviour|false
---@param name string|false
function brain.assign(npc, behaviour, name)
  if npc.task then tree.halt(npc.task, npc) end
  motion.release(npc.driver, npc)
  local node = tree.node(behaviour)
  npc.behaviour, npc.behaviour_name, npc.task = behaviour, name, node and tree.task(node) or false
  npc.outcome, npc.reason, npc.fault, npc.traceback = node and "running" or "success", false, false, false
  npc.mod, npc.script, npc.borrowed, npc.last_mod, npc.last_body = false, false, 0, false, false
  npc.world.wakes[npc.slot], npc.rested_at, npc.assigned_at = 0, -1, npc.world.now
end

-- A reaction stays armed, and a finished mod starts again once it is reloaded. Gives how long it may rest.
local function think_again(npc, dt)
  if npc.last_mod and npc.last_mod.body ~= npc.last_body then
    brain.assign(npc, npc.behaviour, npc.behaviour_name)
  elseif not npc.fault and npc.task.node.is_reaction then
    local status, detail, rests = tick(npc.task, npc, dt)
    if status ~= "failure" then
      npc.outcome, npc.reason = status, detail or false
    end
    return rests
  else
    return math.huge
  end
end

-- A timer is kept exactly. Polls come early by chance, so that NPCs do not all wake in one update.
local function rest_length(world, npc, rests)
  if rests and rests ~= REST and rests ~= LONG_REST then return rests - tree.INSTANT end
  if world.focus and rests ~= LONG_REST and world.perception:is_far(npc.slot) then
    rests = rests and FAR_REST or REST
  end
  return rests and rests * (0.7 + npc.chance[2] % 16 / 54)
end

-- `world.wakes` says when each NPC is next due. Whatever concerns an NPC sets its entry to 0.
local function think(world, npc, dt)
  local wakes, now, rests = world.wakes, world.now, nil
  if wakes[npc.slot] == 0 then npc.stirs = npc.stirs + 1 end
  world.thinking, wakes[npc.slot] = npc, now
  if npc.rested_at >= 0 then dt = now - npc.rested_at end
  if npc.outcome == "running" then
    local status, detail
    status, detail, rests = tick(npc.task, npc, dt)
    if status ~= "running" then
      npc.outcome, npc.reason, rests = status, detail or false, nil
    end
  elseif npc.task then
    rests = think_again(npc, dt)
  else
    wakes[npc.slot] = math.huge
  end
  rests = npc.task and rest_length(world, npc, rests)
  npc.rested_at, npc.is_cut_off = rests and now or -1, false
  if rests then
    npc.stirs = npc.stirs + 1
    if wakes[npc.slot] == now then wakes[npc.slot] = now + rests end
  end
  local later = npc.later
  if not later then return end
  npc.later = false
  later()
end

-- What `think_from` is to do. The xpcall of Lua 5.1 passes no arguments.
local due = { world = false, first = 1 } ---@type table<string, any>

-- Once the update has overdrawn its work, as when a whole garrison looks for beds, the rest take turns. A behaviour
-- that calls the game's functions is held back only from starting, and only if it has a script, whose turns are slow.
local function holds_back(world, npc, dt)
  local has_turn = dt == 0 or (npc.slot + math.floor(world.now / dt)) % TURNS == 0
  local summary = not has_turn and npc.task and behaviours.summary(npc.task.node)
  if not (summary and (summary.description or summary.has_script and not npc.task.status)) then return false end
  if npc.rested_at < 0 then npc.rested_at = math.max(world.now - dt, 0) end
  return true
end

local function think_from()
  local world, first = due.world, due.first
  local npcs, wakes, now, dt = world.npcs, world.wakes, world.now, due.dt
  due.world = false
  for slot = first, #npcs do
    if wakes[slot] <= now and (world.work > -OVERDRAFT or not holds_back(world, npcs[slot], dt)) then
      think(world, npcs[slot], dt)
    end
  end
end

local function note_traceback(problem)
  due.traceback = select(2, pcall(traceback, nil, think_from))
  return problem
end

local function explain_fault(npc, problem)
  local message = sandbox.words(problem) or sandbox.words(select(2, pcall(tostring, problem))) or "it raised an error"
  local name = npc.mod and npc.mod.mod.name
  if not name or message:sub(1, #name + 1) == name .. ":" then return message end
  local line = npc.task and tree.leaf(npc.task).node.line
  return name .. (line and ":" .. line or "") .. ": " .. message:gsub("^.-%.lua:%d+: ", "")
end

local function stop_faulty(npc, problem)
  local message, mod, body = explain_fault(npc, problem), npc.last_mod, npc.last_body
  local calls = npc.traceback
    or due.traceback
    or "stack traceback:\n\tin behaviour " .. (npc.task and tree.leaf(npc.task).node.kind.name or "?")
  pcall(brain.assign, npc, npc.behaviour, npc.behaviour_name) -- the fault may be that its agent is gone
  npc.outcome, npc.reason, npc.fault, npc.last_mod, npc.last_body = "failure", message, true, mod, body
  npc.traceback, due.traceback = calls, nil
  npc.world:post("script_error", npc, message, calls)
  local later = npc.later
  npc.later = false
  if later then pcall(later) end
end

-- No event says that the game has stopped an agent, so each is looked at once a second.
local function wake_stopped(world, dt)
  local npcs, count = world.npcs, #world.npcs
  for turn = math.floor((world.now - dt) * count), math.floor(world.now * count) - 1 do
    local slot = turn % count + 1
    local is_idle, is_gone = world.perception:is_idle(slot)
    local order = is_idle and npcs[slot].order or "none"
    if order ~= "none" and (is_gone or order ~= "stand") then world.wakes[slot] = 0 end
  end
end

---@param world prowl.World
---@param dt number
function brain.update(world, dt)
  wake_stopped(world, dt)
  local first = 1
  while true do
    due.world, due.first, due.dt = world, first, dt
    local ok, problem = xpcall(think_from, note_traceback)
    if ok then break end
    first = world.thinking.slot + 1
    stop_faulty(world.thinking, problem)
  end
  world.thinking = false
end

---Ends all of an NPC's rests, so that its whole behaviour is looked at in its next turn.
---@param npc prowl.Npc
function brain.wake(npc) npc.world.wakes[npc.slot] = 0 end

---Takes back whatever its behaviour had the NPC do, when the part that did so is gone.
---@param npc prowl.Npc
function brain.drop_orders(npc)
  npc.driver, npc.spot[1] = {}, nil
  npc.world.perception:claim(npc.slot, 0)
  motion.release(npc.driver, npc)
end

---Does something to an NPC now, or once its turn is over if its own behaviour asks.
---@param npc prowl.Npc
---@param deed function
function brain.when_free(npc, deed)
  if npc.world.thinking ~= npc then
    deed()
    return
  end
  local earlier = npc.later
  npc.later = function()
    if earlier then earlier() end
    if not npc.removed then deed() end
  end
end

return brain
