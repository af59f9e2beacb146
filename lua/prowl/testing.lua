-- Headless scenes from an ASCII map, for specs of behaviours and mods. It needs no test framework.
local check = require "prowl.check"
local fogs = require "prowl.fog"
local grids = require "prowl.grid"
local worlds = require "prowl.world"
local zones = require "prowl.zone"

local testing = {}

---@class prowl.Scene
---@field world prowl.World
---@field zone any
---@field fog any
---@field grid any
---@field errors string[] the message of every script error so far
---@field package tracebacks string[]
---@field package marks table<string, number[][]>
---@field package log table<string, table[]>
---@field package dt number
---@field package strict boolean
local Scene = {}
local META = { __index = Scene }

local EVENTS = "arrived unreachable stuck link_entered link_left revealed concealed spotted lost heard "
  .. "caught waypoint tagged awareness script_restarted"

local OPTIONS = check.schema(
  "cell_size:length dt:step fog:flag allow_errors:flag "
    .. "seed:any defaults:table behaviours:any forget:any notice:any calm:any",
  { step = check.numbers("more than 0 and at most 1", 1e-15, 1) }
)

local function read_rows(map)
  local rows = {}
  for row in (type(map) == "table" and table.concat(map, "\n") or map):gmatch "[^\r\n]+" do
    rows[#rows + 1] = row:match "^%s*(.*%S)"
  end
  return rows
end

local function find_marks(rows, size)
  local marks = {}
  for row, text in ipairs(rows) do
    for column, mark in text:gmatch "()([^#. ])" do
      marks[mark] = marks[mark] or {}
      table.insert(marks[mark], { (column - 0.5) * size, (row - 0.5) * size })
    end
    rows[row] = text:gsub("[^#]", ".")
  end
  return marks
end

---@class prowl.SceneOptions
---@field cell_size? number 1
---@field dt? number 1/30
---@field fog? boolean false for a world without one
---@field allow_errors? boolean whether a script error only goes into `errors`, rather than raising
---@field seed? integer
---@field defaults? table
---@field behaviours? table<string, prowl.Behaviour>
---@field forget? number
---@field notice? number
---@field calm? number

---`#` is a wall, `.` is floor, and any other character marks a point on the floor.
---@param map string|string[]
---@param options? prowl.SceneOptions
---@return prowl.Scene
function testing.scene(map, options)
  local name = "prowl.testing.scene"
  options = check.read(name, options, OPTIONS)
  check.that(name, "map", map, type(map) == "string" or type(map) == "table", "a string, or a list of rows")
  local rows, size, dt = read_rows(map), options.cell_size or 1, options.dt or (1 / 30)
  local scene = {
    marks = find_marks(rows, size),
    dt = dt,
    errors = {},
    tracebacks = {},
    log = {},
    strict = not options.allow_errors,
  }
  for i, row in ipairs(rows) do
    if #row ~= #rows[1] then check.fail(name, ("row %d has %d cells, and row 1 has %d"):format(i, #row, #rows[1])) end
  end
  local defaults = { radius = 0.3 * size, speed = 3 * size, sight = { radius = 8 * size } }
  for key, value in pairs(options.defaults or {}) do
    defaults[key] = value
  end
  scene.grid = assert(check.call(name, grids.from_rows, rows, { cell_size = size }))
  scene.zone = assert(check.call(name, zones.from_grid, scene.grid, { radius = defaults.radius }))
  scene.fog = options.fog ~= false and fogs.new { zone = scene.zone, cell_size = size / 2 } or nil
  local settings = { zone = scene.zone, fog = scene.fog, defaults = defaults }
  for _, key in ipairs { "seed", "behaviours", "forget", "notice", "calm" } do
    settings[key] = options[key]
  end
  scene.world = worlds.new(settings)
  scene.world:on("script_error", function(_, message, traceback)
    table.insert(scene.errors, message)
    scene.tracebacks[#scene.errors] = traceback
  end)
  setmetatable(scene, META)
  for event in EVENTS:gmatch "%S+" do
    scene:events(event)
  end
  return scene
end

---Every point with that mark, in reading order.
---@param mark string
---@return number[][]
function Scene:points(mark)
  check.that("scene:points", "mark", mark, self.marks[mark], "a character on the map")
  return self.marks[mark]
end

---@param mark string
---@return number[]
function Scene:point(mark)
  check.that("scene:point", "mark", mark, self.marks[mark], "a character on the map")
  return self.marks[mark][1]
end

---Spawns an NPC at a mark.
---@param mark string
---@param options? table as for world:spawn
---@return prowl.Npc
function Scene:spawn(mark, options)
  check.that("scene:spawn", "mark", mark, self.marks[mark], "a character on the map")
  local all = { position = self.marks[mark][1] }
  for key, value in pairs(options or {}) do
    all[key] = value
  end
  return (assert(self.world:spawn(all)))
end

---The events of one kind so far, in a list that keeps growing. Those that an NPC emits count from the first call.
---@param event string
---@return { npc: prowl.Npc, detail: any, time: number, [integer]: any }[] events with any values after the detail
function Scene:events(event)
  if self.log[event] then return self.log[event] end
  local list, world = {}, self.world
  world:on(
    event,
    function(npc, detail, ...) list[#list + 1] = { npc = npc, detail = detail, time = world:time(), ... } end
  )
  self.log[event] = list
  return list
end

---Updates until the condition holds.
---@param condition fun(): any
---@param seconds? number the limit, 60 by default
---@return number? seconds how long it took
---@return string? message what each NPC was doing when the time ran out
function Scene:run_until(condition, seconds)
  check.that("scene:run_until", "condition", condition, type(condition) == "function", "a function")
  seconds = seconds or 60
  check.that("scene:run_until", "seconds", seconds, type(seconds) == "number" and seconds >= 0, "zero or more")
  local step, errors = 0, #self.errors
  while not condition() do
    if step * self.dt >= seconds - 1e-9 then
      local lines = { ("the condition did not hold within %g seconds"):format(seconds) }
      for npc in self.world:each() do
        lines[#lines + 1] = ("%s at %.2f, %.2f"):format(tostring(npc), npc:position()) .. "\n" .. npc:explain()
      end
      return nil, table.concat(lines, "\n")
    end
    self.world:update(self.dt)
    step = step + 1
    if self.strict and self.errors[errors + 1] then
      error(self.errors[errors + 1] .. "\n" .. self.tracebacks[errors + 1], 0)
    end
  end
  return step * self.dt
end

---@param seconds number
function Scene:run(seconds)
  check.that("scene:run", "seconds", seconds, type(seconds) == "number" and seconds >= 0, "zero or more")
  self:run_until(function() end, seconds)
end

return testing
