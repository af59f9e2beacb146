-- The four commands. Each takes the parsed options, and gives its report, the same as lines of text, and perhaps an
-- exit code.
local files = require "prowl.files"
local source = require "prowl.cli.source"
local status = require "prowl.cli.status"
local survey = require "prowl.cli.survey"
local svg = require "prowl.svg"

local commands = {}

local REASONS = {
  start_off_mesh = "the start is off the mesh",
  goal_off_mesh = "the goal is off the mesh",
  unreachable = "no way leads from the start to the goal; --partial goes as near as it can",
}

---@param options table
local function spare_the_source(options)
  local function plain(path) return (path:gsub("/%./", "/"):gsub("^%./", ""):gsub("//+", "/")) end
  if plain(options.output) == plain(options.file) then
    status.misuse("--output would replace " .. options.file .. " itself")
  end
end

---@param options table
---@param bytes string
local function write(options, bytes)
  if options.output == "-" then
    local written, message = io.stdout:write(bytes)
    status.insist(written, message and "standard output cannot be written: " .. message)
  else
    status.insist(files.write(options.output, bytes))
  end
end

---@param options table
---@return table, string[], integer?
function commands.info(options)
  local zone, kind = source.open(options, "navmesh")
  local report = survey.report(zone, options.file, kind)
  return report, survey.lines(report), options.strict and report.warnings[1] and status.NO or nil
end

---@param options table
---@return table, string[], integer?
function commands.bake(options)
  spare_the_source(options)
  local zone, kind = source.open(options, "level")
  local format = options.format or options.output:lower():find "%.obj$" and "obj" or "json"
  local bytes = zone:encode { index = options.index, precision = options.precision, format = format }
  write(options, bytes)
  local report = survey.report(zone, options.file, kind)
  report.output, report.output_bytes = options.output, #bytes
  local lines = survey.lines(report)
  lines[#lines + 1] = ("Wrote %s: %d bytes"):format(options.output, #bytes)
  return report, lines, options.strict and report.warnings[1] and status.NO or nil
end

---@param zone any
---@param options table
---@return table report
---@return string summary
---@return prowl.Path?
local function search(zone, options)
  local dimensions, costs = zone:info().dimensions, {}
  for _, name in ipairs { "from", "to" } do
    if #(options[name] or {}) ~= dimensions then
      status.misuse(
        ("--%s must be %s, since the zone is %dD"):format(name, ("X,Y,Z"):sub(1, 2 * dimensions - 1), dimensions)
      )
    end
  end
  for _, cost in ipairs(options.cost) do
    costs[cost[1]] = cost[2]
  end
  local path, reason = zone:find_path(options.from, options.to, {
    method = options.method,
    snap = options.snap,
    clearance = options.clearance,
    partial = options.partial,
    costs = costs,
  })
  if not path then
    local stray = reason == "start_off_mesh" and options.from or reason == "goal_off_mesh" and options.to
    local ground = stray and { zone:nearest(stray) } or {}
    local nearest = ground[1] and ground or nil
    local hint = nearest and ("; the nearest ground is at %s (see --snap)"):format(survey.point(nearest)) or ""
    return { found = false, reason = reason, nearest = nearest }, "No path: " .. REASONS[reason] .. hint
  end

  local report = { found = true, partial = path:is_partial(), points = {}, links = {} }
  report.length, report.surface_length = path:length(), path:surface_length()
  for i = 1, #path do
    report.points[i] = { path:point(i) }
    local link = path:link(i)
    if link then table.insert(report.links, { point = i, id = link:id(), kind = link:kind() }) end
  end
  local summary = ("Length %s, %d points"):format(survey.number(report.length), #path)
  return report, report.partial and summary .. "; it stops short of the goal" or summary, path
end

---@param options table
---@return table, string[], integer?
function commands.path(options)
  local report, summary = search(source.open(options, "navmesh"), options)
  local lines = {}
  for i, point in ipairs(report.points or {}) do
    lines[i] = survey.point(point)
  end
  for _, link in ipairs(report.links or {}) do
    lines[link.point] = ("%s  then by %s"):format(lines[link.point], link.kind or "link")
  end
  lines[#lines + 1] = summary
  return report, lines, not report.found and status.NO or nil
end

---@param options table
---@return table, string[], integer?
function commands.draw(options)
  spare_the_source(options)
  if options.heights and not (#options.heights == 2 and options.heights[1] <= options.heights[2]) then
    status.misuse "--heights must be LOW,HIGH"
  end
  local zone = source.open(options, "navmesh")
  local title = options.title or options.file:match "[^/\\]*$"
  local picture = svg.new { zone = zone, size = options.size, title = title, flip = options.flip_y }
  picture:zone({ triangles = not options.no_triangles, heights = options.heights }):links()

  local report, lines = { output = options.output }, {}
  if options.from or options.to then
    local path
    report.path, lines[1], path = search(zone, options)
    if path then picture:path(path) end
    picture:marker(options.from, { label = "start", fill = "#23864a" })
    picture:marker(options.to, { label = "goal", fill = "#d1342f" })
    picture:key("#d1342f", path and lines[1] or "No path")
  end
  local bytes = picture:encode()
  write(options, bytes)
  report.output_bytes, lines[#lines + 1] = #bytes, ("Wrote %s: %d bytes"):format(options.output, #bytes)
  return report, lines, report.path and not report.path.found and status.NO or nil
end

return commands
