-- The workers, and the list of tiles that they have been told to dig.
local Cave = require "cave.cave"
local Effects = require "shared.effects"
local prowl = require "prowl"
local rock = require "cave.rock"
local theme = require "shared.theme"

local B = prowl.behaviour

---@class example.Job
---@field column integer
---@field row integer
---@field done number from 0 to 1
---@field worker? prowl.Npc

---@class example.Crew
---@field cave example.Cave
---@field world prowl.World
---@field jobs example.Job[]
---@field marked table<number, example.Job> the same, by tile
---@field effects example.Effects
---@field last_dug number[] where idle workers gather
---@field tiles integer how many have been dug
---@field gems integer
local Crew = { SIZE = 8, SIGHT = 190 }
Crew.__index = Crew

local TILE, DIG_SECONDS = Cave.TILE, 0.6
local SIDES = { { 1, 0 }, { -1, 0 }, { 0, 1 }, { 0, -1 } }

---Takes the nearest free job that has a side on which it can stand.
---@param worker prowl.Npc
---@return boolean
local function take_job(worker)
  local crew, best, least = worker.data.crew, nil, math.huge
  if worker.data.job then worker.data.job.worker = nil end
  for _, job in ipairs(crew.jobs) do
    for _, side in ipairs(not job.worker and crew.cave:chunk_at(job.column, job.row) and SIDES or {}) do
      local x, y = (job.column + 0.5 + side[1]) * TILE, (job.row + 0.5 + side[2]) * TILE
      local distance = crew.cave:is_solid(job.column + side[1], job.row + side[2]) and math.huge
        or worker:distance_to(x, y)
      if distance < least and crew.cave.zone:contains(x, y) and worker:can_reach(x, y) then
        best, least, worker.memory.stand = job, distance, { x, y }
      end
    end
  end
  worker.data.job, worker.memory.camp = best, crew.last_dug
  if not best then return false end
  best.worker, worker.memory.rock = worker, { (best.column + 0.5) * TILE, (best.row + 0.5) * TILE }
  return true
end

---@param worker prowl.Npc
---@param dt number
---@return prowl.Status
local function dig(worker, dt)
  local crew, job = worker.data.crew, worker.data.job
  if crew.marked[Cave.key(job.column, job.row)] ~= job then return "failure" end
  job.done = job.done + dt / DIG_SECONDS
  if job.done < 1 then return "running" end
  worker:emit("dug", job)
  return "success"
end

local WORKER = B.loop(B.sequence {
  B.priority {
    B.sequence { B.action(take_job), B.move_to("stand", { within = 10 }), B.face "rock", B.action(dig) },
    B.timeout(0.6, B.wander { around = "camp", radius = 3 * TILE, wait = 2 }),
    B.wait(0),
  },
})

---@param cave example.Cave
---@param fog prowl.Fog
---@return example.Crew
function Crew.new(cave, fog)
  local world = prowl.world.new { zone = cave.zone, fog = fog, defaults = { radius = Cave.RADIUS, speed = 130 } }
  local crew = setmetatable({ cave = cave, world = world, jobs = {}, marked = {}, tiles = 0, gems = 0 }, Crew)
  crew.effects, crew.last_dug = Effects.new(), { 8.5 * TILE, 8.5 * TILE }
  for i = 1, Crew.SIZE do
    local position = { (8.5 + 2 * math.cos(i * 0.8)) * TILE, (8.5 + 2 * math.sin(i * 0.8)) * TILE }
    assert(world:spawn { position = position, sight = { radius = Crew.SIGHT }, behaviour = WORKER }).data =
      { crew = crew }
  end
  world:on("dug", function(_, job) crew:finish(job) end)
  return crew
end

---@param column integer
---@param row integer
function Crew:mark(column, row)
  local key = Cave.key(column, row)
  if self.marked[key] or not self.cave:is_solid(column, row) then return end
  self.marked[key] = { column = column, row = row, done = 0 }
  table.insert(self.jobs, self.marked[key])
end

---@param column integer
---@param row integer
function Crew:unmark(column, row)
  local key = Cave.key(column, row)
  for i = self.marked[key] and #self.jobs or 0, 1, -1 do
    if self.jobs[i] == self.marked[key] then table.remove(self.jobs, i) end
  end
  self.marked[key] = nil
end

---A vein that a dig lays bare is followed without an order.
---@param job example.Job
function Crew:finish(job)
  local column, row = job.column, job.row
  local has_gem, x, y = rock.has_gem(column, row), (column + 0.5) * TILE, (row + 0.5) * TILE
  self:unmark(column, row)
  self.cave:dig(column, row)
  self.tiles, self.gems, self.last_dug = self.tiles + 1, self.gems + (has_gem and 1 or 0), { x, y }
  self.effects:ring(x, y, has_gem and 60 or 24, has_gem and theme.violet or theme.amber)
  for _, side in ipairs(SIDES) do
    if rock.has_gem(column + side[1], row + side[2]) then self:mark(column + side[1], row + side[2]) end
  end
end

return Crew
