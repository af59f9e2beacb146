-- What every benchmark shares: timing, running a peer, and holding a figure to its target.
local measure = {}
local short = false

---The least processor time of several runs.
---@param runs integer
---@param work function
---@return number seconds
function measure.best_seconds(runs, work)
  local best = math.huge
  for _ = 1, runs do
    local start = os.clock()
    work()
    best = math.min(best, os.clock() - start)
  end
  return best
end

---@return number seconds
local function wall_clock()
  local pipe = assert(io.popen "date +%s.%N")
  local now = assert(tonumber(pipe:read "*l"))
  pipe:close()
  return now
end

---The least time on the clock of several runs, for work on threads. Reading the clock costs about a millisecond.
---@param runs integer
---@param work function
---@return number seconds
function measure.best_wall_seconds(runs, work)
  local best = math.huge
  for _ = 1, runs do
    local start = wall_clock()
    work()
    best = math.min(best, wall_clock() - start)
  end
  return best
end

---Runs a program from bench/peers, which prints one line of key=value.
---@param program string
---@param ... string|number
---@return table<string, number>
function measure.peer(program, ...)
  local pipe = assert(io.popen(("build/peers/%s '%s'"):format(program, table.concat({ ... }, "' '"))))
  local line, figures = assert(pipe:read "*l", program .. " printed nothing"), {}
  pipe:close()
  for key, value in line:gmatch "([%w_]+)=([%d.]+)" do
    figures[key] = tonumber(value)
  end
  return figures
end

---@param format string
---@param ... any
function measure.report(format, ...) print("       " .. format:format(...)) end

---@param holds boolean whether the target is met
---@param format string
---@param ... any
function measure.expect(holds, format, ...)
  print((holds and "ok     " or "SHORT  ") .. format:format(...))
  short = short or not holds
end

---Ends the benchmark, with a failure if any figure was short.
function measure.finish() os.exit(short and 1 or 0) end

return measure
