-- Loads a modder's text as a behaviour. docs/modding.md says what the sandbox does and does not stop.
local behaviours = require "prowl.behaviour"
local check = require "prowl.check"
local files = require "prowl.files"
local library = require "prowl.mod.library"
local native = require("prowl.core").sandbox
local sandbox = require "prowl.mod.sandbox"
local space = require "prowl.world.space"
local tree = require "prowl.behaviour.tree"

local mods = {}

local jit, setfenv, loadstring = package.loaded.jit, rawget(_G, "setfenv"), rawget(_G, "loadstring")

local LONGEST_TEXT = 1024 * 1024
local BUDGETS = { instructions = 1000000, bytes = 8 * 1024 * 1024, seconds = 0.5 }

-- A table with a metatable is not counted as a mod's memory.
local GAMES_OWN = {}

---@class prowl.ModOptions
---@field instructions? number for each NPC at each update
---@field bytes? number
---@field seconds? number
---@field env? table<string, any> more globals

-- Plain tables are copied, so that a mod changes only its own.
local function lend(value, copies)
  if type(value) ~= "table" or getmetatable(value) ~= nil then return value end
  if not copies[value] then
    copies[value] = {}
    for key, item in next, value do
      copies[value][lend(key, copies)] = lend(item, copies)
    end
  end
  return copies[value]
end

local function make_globals(mod)
  local globals = lend(library, {})
  globals.behaviour, globals._G = lend(behaviours, {}), globals
  for name, value in next, lend(mod.env or {}, {}) do
    globals[name] = value
  end
  return globals
end

local function parse(mod, text, globals)
  text = text:gsub("^\239\187\191", "") -- Notepad's byte order mark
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

local function too_much(mod) return ("%s: keeps more than %.0f bytes of memory"):format(mod.name, mod.bytes) end

-- Runs the text, and makes what it returns the mod's body. A failure leaves the old body.
local function install(mod, text)
  local globals = make_globals(mod)
  local chunk, problem = parse(mod, text, globals)
  if not chunk then
    problem = problem or "cannot be read"
    return nil, problem:find "^.-:%d+: " and problem or mod.name .. ": " .. problem
  end
  local lent_bytes, guest = native.measure(mod.source, math.huge, globals), sandbox.guest(mod)
  sandbox.refill(guest)
  local ok, result = sandbox.run(guest, coroutine.create(chunk))
  if not ok then return nil, tostring(result) end
  local body = tree.node(result)
  if not body then
    return nil, ("%s: a mod must return a behaviour, and this returns %s"):format(mod.name, type(result))
  end
  mod.body, mod.globals, mod.lent_bytes = body, globals, lent_bytes
  return true
end

local Mod = { name = "mod" }

function Mod.prepare(task) task[1] = tree.task(task.node.mod.body) end

function Mod.update(task, npc, dt)
  local mod = task.node.mod
  if task[1].node ~= mod.body then
    tree.halt(task[1], npc)
    Mod.prepare(task)
  end
  task.guest = task.guest or sandbox.guest(mod, npc)
  local guest, outer = task.guest, npc.mod
  npc.mod, npc.last_mod, npc.last_body, npc.hosted_mod = guest, mod, mod.body, true
  sandbox.refill(guest)
  local status, detail, rests = tree.tick(task[1], npc, dt)
  if guest.allocated > mod.bytes / 4 and sandbox.keeps_too_much(guest, { task, mod.globals, npc.memory }) then
    error(too_much(mod), 0)
  end
  npc.mod = outer
  return status, detail, rests
end

local function read_options(name, options)
  options = check.options(name, options, { "instructions", "bytes", "seconds", "env" }, 1)
  local mod = setmetatable({ env = options.env }, GAMES_OWN)
  for _, key in ipairs { "instructions", "bytes", "seconds" } do
    mod[key] = options[key] == nil and BUDGETS[key] or options[key]
    check.that(name, key, mod[key], space.is_finite(mod[key]) and mod[key] > 0, "a positive number", 1)
  end
  local is_plain = mod.env == nil or type(mod.env) == "table" and getmetatable(mod.env) == nil
  check.that(name, "env", mod.env, is_plain, "a table of globals, with no metatable", 1)
  return mod
end

local function build(mod, text, name)
  mod.name, mod.source = name, "@" .. name
  local ok, problem = install(mod, text)
  if not ok then return nil, problem end
  return (tree.new(Mod, { mod = mod, name = name, is_reaction = mod.body.is_reaction }))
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
---If the new text is broken, the old behaviour stays.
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
  local installed, complaint = install(mod, source)
  if not installed then return nil, complaint end
  node.is_reaction = mod.body.is_reaction
  return behaviour
end

return mods
