-- The boundary between the game and a mod. Behaviours call users' functions only through here. While a mod's behaviour
-- is updating, `npc.mod` is its guest record, and each call runs under the meter and sees a view of the NPC.
-- A mod can neither read nor set a metatable, so metatables are private, and none of its code runs unasked.
local library = require "prowl.mod.library"
local native = require("prowl.core").sandbox
local plain = require "prowl.world.plain"

local sandbox = {}

local LONGEST_MESSAGE = 500
local EMIT_COST = 2000 -- in instructions, since the game's handlers run for it

local running -- the guest whose code is running

---What one NPC, or the loading of the text, has of a mod: what is left of its budget, and its view.
---@param mod table
---@param npc? prowl.Npc
---@return table guest
function sandbox.guest(mod, npc)
  return { mod = mod, npc = npc, instructions = 0, bytes = 0, seconds = 0, allocated = 0, exceeded = false }
end

---@param guest table
function sandbox.refill(guest)
  local mod = guest.mod
  guest.instructions, guest.bytes, guest.seconds = mod.instructions, mod.bytes, mod.seconds
end

---@param value any
---@return string? words the value, cut short, if it is a string
function sandbox.words(value)
  if type(value) ~= "string" then return nil end
  return #value > LONGEST_MESSAGE and value:sub(1, LONGEST_MESSAGE) .. "..." or value
end

---@return integer? line the line of the mod that is running, if one is
function sandbox.line() return running and native.line(running.mod.source, running.thread) end

local OVER = {
  instructions = "ran more than %.0f instructions without waiting",
  bytes = "used more than %.0f bytes of memory",
  seconds = "ran more than %g seconds without waiting",
}

-- An error's text, starting with the mod's name and line wherever it was raised.
local function locate(guest, thread, problem)
  local mod = guest.mod
  local line = guest.exceeded and guest.line > 0 and math.floor(guest.line) or native.line(mod.source, thread)
  local text = guest.exceeded and OVER[guest.exceeded]:format(mod[guest.exceeded])
    or sandbox.words(problem)
    or ("raised a %s as an error"):format(type(problem))
  local file, number, rest = text:match "^(.-):(%d+): (.*)$"
  if file and (file == mod.name or file:sub(1, 3) == "..." and mod.name:sub(3 - #file) == file:sub(4)) then
    line, text = number, rest
  elseif file and file:find "%.lua$" then
    text = rest
  end
  return mod.name .. (line and ":" .. line or "") .. ": " .. text
end

---Resumes a coroutine under a guest's meter.
---@param guest table
---@param thread thread
---@param ... any
---@return boolean ok, any first, any second on failure, `first` is the message
function sandbox.run(guest, thread, ...)
  local outer = running
  running, guest.thread = guest, thread
  local ok, first, second = native.run(guest, guest.mod.source, library.string, coroutine.resume, thread, ...)
  running, guest.thread = outer, false
  if ok and not guest.exceeded then return true, first, second end
  return false, locate(guest, thread, first)
end

---Whether the mod keeps more than it may. This walks all that it can reach, so it waits until enough is allocated.
---@param guest table
---@param roots table
---@return boolean
function sandbox.keeps_too_much(guest, roots)
  local mod = guest.mod
  local limit = mod.bytes + mod.lent_bytes
  guest.allocated = 0
  return native.measure(mod.source, limit, roots) > limit
end

-- A view lends a mod its own NPC's senses and blocking calls, while it is that NPC's turn.
local View = {}

local function npc_of(view, name)
  if running and running.view == view and view then return running.npc end
  error(("npc:%s: call it with ':', on the NPC that this function was given"):format(name), 0)
end

local LENT = "id position heading time distance_to can_see can_reach contacts suspicion random random_point status "
  .. "explain move_to face wait wait_until run"
for name in LENT:gmatch "%S+" do
  View[name] = function(view, ...)
    local npc = npc_of(view, name)
    return npc[name](npc, ...)
  end
end

-- The game has snapshots of its own, which a mod must not be able to change.
function View.target(view, into) return npc_of(view, "target"):target(into or running.target) end
function View.heard(view, into) return npc_of(view, "heard"):heard(into or running.noise) end

function View.emit(view, name, value)
  local npc = npc_of(view, "emit")
  local copy, problem = plain.copy(value)
  if problem then error("npc:emit: 'value' must be plain data, but " .. problem, 0) end
  native.charge(EMIT_COST)
  npc:emit(name, copy)
end

local function refuse_change() error("an NPC cannot be changed; keep your own values in npc.memory", 2) end
local VIEW_FIELDS = { __index = View }

---The NPC as the running behaviour's functions may see it.
---@param npc prowl.Npc
---@return prowl.Npc
function sandbox.view(npc)
  local guest = npc.mod
  if not guest then return npc end
  if not guest.view then
    guest.fields, guest.target, guest.noise = setmetatable({}, VIEW_FIELDS), {}, {}
    guest.view = setmetatable({}, { __index = guest.fields, __newindex = refuse_change })
  end
  guest.fields.team, guest.fields.memory = npc.team, npc.memory
  return guest.view
end

---@param body function
---@return thread
function sandbox.thread(body)
  return coroutine.create(function(...) return body(...) end) -- Lua 5.1 refuses a C function
end

---Resumes a script, and raises what it raises.
---@param npc prowl.Npc
---@param thread thread
---@param ... any
---@return any, any
function sandbox.resume(npc, thread, ...)
  local ok, first, second
  if npc.mod then
    ok, first, second = sandbox.run(npc.mod, thread, ...)
  else
    ok, first, second = coroutine.resume(thread, ...)
  end
  if not ok then error(first, 0) end
  return first, second
end

local function answer(callback, view, dt) return callback(view, dt) end

-- One coroutine serves all of a guest's plain calls, so that they make no garbage.
local function serve(...)
  local first, second = answer(...)
  while true do
    first, second = answer(coroutine.yield(first, second))
  end
end

---Calls a user's function that does not block.
---@param npc prowl.Npc
---@param callback function
---@param dt? number
---@return any, any
function sandbox.call(npc, callback, dt)
  local guest = npc.mod
  if not guest then return callback(npc, dt) end
  guest.server = guest.server or coroutine.create(serve)
  return sandbox.resume(npc, guest.server, callback, sandbox.view(npc), dt)
end

return sandbox
