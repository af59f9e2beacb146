-- Time and memory at the usual size and at ten times that, and the longest that a frame waits.
-- Each measurement has a process of its own, whose peak of memory Linux reports. `scaling.lua PART` picks jobs by name.
local jobs = require "bench.support.scaling_jobs"
local levels = require "bench.support.levels"
local make = require "spec.limits.inputs"
local measure = require "bench.support.measure"
local prowl = require "prowl"

local SLACK = 2.5 -- for sorting, and for data that no longer fits the caches
local LEAST_MEGABYTES = 1 -- below which the allocator's own steps are all that shows
local FRAME = 1 / 60

---@return number
local function peak_megabytes()
  local file = assert(io.open "/proc/self/status")
  local kilobytes = file:read("*a"):match "VmHWM:%s*(%d+)"
  file:close()
  return kilobytes / 1024
end

---@param job bench.Job
---@param size integer
local function run_alone(job, size)
  local before, best, start, peak = peak_megabytes(), math.huge, os.clock(), nil
  repeat
    best = math.min(best, measure.best_seconds(1, job.set_up(size)))
    peak = peak or peak_megabytes()
    collectgarbage()
  until os.clock() - start > 0.15
  print(("%.9f %.3f"):format(best, peak - before))
end

if arg[2] then
  return run_alone(jobs[tonumber(arg[1])], assert(tonumber(arg[2])) --[[@as integer]])
end

---@param number integer
---@param size integer
---@return number seconds
---@return number megabytes
local function run_child(number, size)
  local pipe = assert(io.popen(("'%s' '%s' %d %d"):format(arg[-1], arg[0], number, size)))
  local seconds, megabytes = pipe:read("*n", "*n")
  pipe:close()
  return assert(seconds, jobs[number].name .. " failed"), math.max(megabytes, LEAST_MEGABYTES)
end

---@param name string
---@return boolean
local function is_picked(name) return name:find(arg[1] or "", 1, true) ~= nil end

for number, job in ipairs(jobs) do
  if is_picked(job.name) then
    local seconds, megabytes = run_child(number, job.size)
    local more_seconds, more_megabytes = run_child(number, 10 * job.size)
    local slower, larger, allowed =
      more_seconds / seconds, more_megabytes / megabytes, job.most or SLACK * 10 ^ job.power
    measure.expect(
      slower <= allowed and larger <= SLACK * 10,
      "%-48s %8.2f ms %4.0f MB, at tenfold x%.1f (at most %.1f), memory x%.1f",
      job.name:format(job.size),
      seconds * 1e3,
      megabytes,
      slower,
      allowed,
      larger
    )
  end
end

---Takes each step's least time over two runs, which leaves out what other processes caused.
---@param start fun(): { step: fun(self: any, budget: integer): boolean }
---@param budget integer
---@return number seconds
local function longest_step(start, budget)
  local times, longest = {}, 0
  for run = 1, 2 do
    local job, count, done = start(), 0, false
    while not done do
      count = count + 1
      times[count] =
        math.min(times[count] or math.huge, measure.best_seconds(1, function() done = job:step(budget) end))
      if run == 2 then longest = math.max(longest, times[count]) end
    end
  end
  return longest
end

---@param what string
---@param seconds number
local function expect_in_frame(what, seconds)
  measure.expect(seconds <= FRAME, "%-48s %8.2f ms (at most %.1f)", what, seconds * 1e3, FRAME * 1e3)
end

---@param side number
---@return prowl.Zone
local function town(side)
  return assert(prowl.zone.from_shapes { walkable = { make.square(side) }, obstacles = levels.town_obstacles(side) })
end

---@param side number
local function measure_preparing(side)
  measure.report("frames, on a town of %d polygons", town(side):info().polygons)
  expect_in_frame(
    "longest step(50) of start_prepare",
    longest_step(function() return town(side):start_prepare() end, 50)
  )
end

---@param side number
local function measure_searching(side)
  local zone = town(side)
  local from, to = { zone:nearest(side / 20, side / 20) }, { zone:nearest(side * 0.9, side * 0.9) }
  local near, wide = { zone:random_point { near = from, radius = 30 } }, { clearance = 0.4, partial = true }
  measure.report("frames, on a town of %d polygons", zone:info().polygons)
  expect_in_frame(
    "longest step(50) of start_search",
    longest_step(function() return town(side):start_search(from, to) end, 50)
  )
  local crate = zone:add_obstacle(make.square(2))
  local frame = {
    { "move of an obstacle", function() crate:move_to(zone:random_point()) end },
    { "first reachable after it", function() assert(zone:reachable(from, to)) end },
    { "first short path after it", function() assert(zone:find_path(from, near)) end },
    { "first short path with clearance", function() assert(zone:find_path(from, near, wide)) end },
    { "first path across the town", function() assert(zone:find_path(from, to)) end, may_be_long = true },
  }
  for round = 0, 20 do
    for _, part in ipairs(frame) do
      local seconds = measure.best_seconds(1, part[2])
      part.longest = round > 0 and math.max(part.longest, seconds) or 0 -- the first round is the level's loading
    end
  end
  for _, part in ipairs(frame) do
    if part.may_be_long then
      measure.report("%-48s %8.2f ms, which start_search spreads", "longest " .. part[1], part.longest * 1e3)
    else
      expect_in_frame("longest " .. part[1], part.longest)
    end
  end
end

if is_picked "frames" then
  measure_preparing(400)
  measure_searching(1000)
end
measure.finish()
