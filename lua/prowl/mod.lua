-- Loads a modder's text as a behaviour. docs/reference/mods.md says what the sandbox does and does not stop.
local behaviours = require "prowl.behaviour"
local brain = require "prowl.world.brain"
local budgets = require "prowl.mod.budgets"
local check = require "prowl.check"
local files = require "prowl.files"
local journal = require "prowl.behaviour.script_journal"
local library = require "prowl.mod.library"
local native = require("prowl.core").sandbox
local packed = require "prowl.world.packed"
local progress = require "prowl.world.progress"
local sandbox = require "prowl.mod.sandbox"
local tree = require "prowl.behaviour.tree"
local variables = require "prowl.mod.variables"

local mods = {}

local jit, setfenv, loadstring = package.loaded.jit, rawget(_G, "setfenv"), rawget(_G, "loadstring")

local LONGEST_TEXT = 1024 * 1024
local BUDGETS = { instructions = 1000000, bytes = 8 * 1024 * 1024 }
local OPTIONS = check.schema "instructions:length bytes:length seconds:length env:table"

-- A table with a metatable is not counted as a mod's memory.
local GAMES_OWN = {}

---@class prowl.ModOptions
---@field instructions? number for each NPC at each update
---@field bytes? number
---@field seconds? number
---@field env? table<string, any> more globals

-- Plain tables are copied, so that a mod changes only its own. The game's functions are recorded for replays.
local function lend(value, copies, is_games)
  if is_games and type(value) == "function" then copies[value] = copies[value] or journal.wrap("lent", value, true) end
  if type(value) == "table" and getmetatable(value) == nil and not copies[value] then
    copies[value] = {}
    for key, item in next, value do
      copies[value][lend(key, copies)] = lend(item, copies, is_games)
    end
  end
  return copies[value] or value
end

-- The libraries lie behind the globals, which are then few, and quick for a script's journal to copy.
local function make_globals(mod)
  local libraries, globals = lend(library, {}), lend(mod.env or {}, {}, true)
  libraries.behaviour, libraries._G = lend(behaviours, {}), globals
  return setmetatable(globals, { __index = libraries, held = libraries })
end

local function parse(mod, text, globals)
  if #text > LONGEST_TEXT then return nil, "a mod may have at most " .. LONGEST_TEXT .. " bytes" end
  if text:find "^\27" or text:find "^\239\187\191" or text:find "^#" then return nil, "a mod must be Lua text" end
  if text:find "^\255\254" or text:find "^\254\255" then return nil, "the text is UTF-16; save it as UTF-8" end
  local chunk, problem
  if _VERSION == "Lua 5.1" then
    chunk, problem = loadstring(text, mod.source)
    if chunk then setfenv(chunk, globals) end
  else
    chunk, problem = load(text, mod.source, "t", globals)
  end
  if chunk and jit then jit.off(chunk, true) end -- compiled loops skip the hook
  return chunk, problem
end

-- Runs the text, and makes what it returns the mod's body. A failure leaves the old body.
local function install(mod, text)
  text = text:gsub("^\239\187\191", ""):gsub("\r\n", "\n") -- as Notepad saves it
  if text == mod.text then return true end
  local globals = make_globals(mod)
  local chunk, problem = parse(mod, text, globals)
  if not chunk then
    problem = problem or "cannot be read"
    return nil, problem:find "^.-:%d+: " and problem or mod.name .. ": " .. problem
  end
  local lent_bytes = native.measure(native.meter(0, 0, 0), mod.source, math.huge, { globals }, 0)[1]
  native.refill(mod.meter)
  local ok, result = sandbox.run({ mod = mod }, coroutine.create(chunk))
  if not ok then return nil, tostring(result) end
  local body = tree.node(result)
  if not body then
    return nil, ("%s: a mod must return a behaviour, and this returns %s"):format(mod.name, type(result))
  end
  mod.body, mod.globals, mod.lent_bytes, mod.text = body, globals, lent_bytes, text
  mod.catalogue = variables.catalogue(mod)
  return true
end

local Mod = { name = "mod" }

function Mod.prepare(task)
  task[1] = tree.task(task.node.mod.body)
  sandbox.supervise(task[1], task.node.mod)
end

local function take_turn(task, npc, dt)
  local status, detail, rests = tree.tick(task[1], npc, dt)
  sandbox.spend(task.node.mod, 0)
  return status, detail, rests
end

function Mod.update(task, npc, dt)
  local mod, old = task.node.mod, task[1]
  if old.node ~= mod.body then
    tree.halt(old, npc)
    Mod.prepare(task)
    progress.carry(old, task[1])
  end
  if not task.guest then
    task.guest = sandbox.guest(mod, npc)
    variables.join(mod, npc.world)
  end
  local guest, outer = task.guest, npc.mod
  dt = dt + (task.missed or 0)
  if not budgets.begin_turn(guest) then
    task.missed = dt
    return task[1].status == "failure" and "failure" or "running"
  end
  npc.mod, npc.last_mod, npc.last_body, guest.task, task.missed = guest, mod, mod.body, task, nil
  local ok, status, detail, rests = pcall(take_turn, task, npc, dt)
  local complaint = budgets.end_turn(guest)
  if complaint or not ok then error(ok and complaint or status, 0) end
  npc.mod = outer
  return status, detail, rests
end

function Mod.save(task, npc, saving)
  if not saving.mod_keys[task.node.mod] then saving.flag(npc, "at_once") end
  return variables.save(saving, task.node.mod)
end

function Mod.load(task, npc, loading, key)
  local mod = task.node.mod
  task.guest, npc.last_mod, npc.last_body = sandbox.guest(mod, npc), mod, mod.body
  task.guest.task = task
  variables.restore(loading, mod, key or mod.name)
end

local function read_options(name, options)
  local mod = check.read(name, options, OPTIONS, 1)
  for key, default in next, BUDGETS do
    mod[key] = mod[key] or default
  end
  check.that(
    name,
    "env",
    mod.env,
    not mod.env or getmetatable(mod.env) == nil,
    "a table of globals, with no metatable",
    1
  )
  budgets.prepare(mod)
  return setmetatable(mod, GAMES_OWN)
end

local function build(mod, text, name)
  mod.name, mod.source = name, "@" .. name
  local ok, problem = install(mod, text)
  if not ok then return nil, problem end
  variables.register(mod)
  mod.behaviour = tree.new(Mod, { mod = mod, name = name, is_reaction = mod.body.is_reaction })
  return mod.behaviour
end

local function is_name(name) return type(name) == "string" and not name:find("\0", 1, true) end

---@param source string
---@param name string what its errors call it
---@param options? prowl.ModOptions
---@return prowl.Behaviour? behaviour
---@return string? message
function mods.compile(source, name, options)
  check.that("prowl.mod.compile", "source", source, type(source) == "string", "a string")
  check.that("prowl.mod.compile", "name", name, is_name(name), "a string")
  local mod = read_options("prowl.mod.compile", options)
  return build(mod, source, name)
end

---@param path string
---@param options? prowl.ModOptions
---@return prowl.Behaviour? behaviour
---@return string? message
function mods.load(path, options)
  check.that("prowl.mod.load", "path", path, is_name(path), "a string")
  local mod = read_options("prowl.mod.load", options)
  local text, problem = files.read(path)
  if not text then return nil, problem end
  mod.path = path
  return build(mod, text, path)
end

---Swaps in the file's new text, or `source`. Each NPC that runs the mod starts it again, with its memory.
---If the text is the same or is broken, nothing changes.
---@param behaviour prowl.Behaviour
---@param source? string
---@return prowl.Behaviour? behaviour
---@return string? message
function mods.reload(behaviour, source)
  local node = tree.node(behaviour)
  check.that("prowl.mod.reload", "behaviour", behaviour, node and node.mod, "a behaviour from mod.load or mod.compile")
  ---@cast node -nil
  local mod, problem = node.mod, nil
  local has_text = type(source) == "string" or source == nil and mod.path
  check.that("prowl.mod.reload", "source", source, has_text, "the new text, where the mod has no file")
  if not source then
    source, problem = files.read(mod.path)
  end
  if not source then return nil, problem end
  for world in next, mod.worlds or {} do
    packed.unpack_all(world)
  end
  local installed, complaint = install(mod, source)
  if not installed then return nil, complaint end
  node.is_reaction = mod.body.is_reaction
  for npc in next, mod.hosts do
    if not npc.removed and npc.last_body ~= mod.body then brain.wake(npc) end
  end
  return behaviour
end

return mods
