-- What `info` and `bake` say of a zone: its figures, its groups, what was mended, and what looks wrong.
local list_links = require "prowl.svg.links"
local text = require "prowl.text"

local survey = {}

local LISTED = 10
local SPECK = 0.01 -- of the area

local REPAIRS = {
  { "welded", "vertices welded" },
  { "t_junctions", "T-junctions split" },
  { "flipped", "faces turned over" },
  { "concave", "concave faces divided" },
  { "duplicate", "duplicate triangles dropped" },
  { "empty", "empty faces dropped" },
  { "vertical", "upright faces made into steps" },
  { "branching", "edges with more than two faces parted" },
}

---@param number number
---@return string
local function brief(number) return text.number("%.9g", tonumber(("%.4f"):format(number)) or number) end

---@param point number[]
---@return string words as --from takes them
function survey.point(point)
  local words = {}
  for i, coordinate in ipairs(point) do
    words[i] = brief(coordinate)
  end
  return table.concat(words, ",")
end

survey.number = brief

---@param zone any
---@param info table
---@return table[] groups the largest first, each with a point in it
local function measure_groups(zone, info)
  local groups, by_number, corners = {}, {}, zone:triangles()
  local stride, second = info.dimensions, info.up == "y" and 3 or 2
  for a = 0, #corners - 1, 3 * stride do
    local b, c, centre = a + stride, a + 2 * stride, {}
    for axis = 1, stride do
      centre[axis] = (corners[a + axis] + corners[b + axis] + corners[c + axis]) / 3
    end
    local x, y = corners[a + 1], corners[a + second]
    local cross = (corners[b + 1] - x) * (corners[c + second] - y) - (corners[b + second] - y) * (corners[c + 1] - x)
    local number, area = zone:group(centre), math.abs(cross) / 2
    if number then
      if not by_number[number] then
        by_number[number] = { group = number, area = 0, polygons = 0, widest = -1 }
        groups[#groups + 1] = by_number[number]
      end
      local group = by_number[number]
      group.area, group.polygons = group.area + area, group.polygons + 1
      if area > group.widest then
        group.widest, group.point = area, centre
      end
    end
  end
  for _, group in ipairs(groups) do
    group.widest = nil
  end
  table.sort(groups, function(p, q) return p.area > q.area or p.area == q.area and p.group < q.group end)
  return groups
end

---@param zone any
---@param report table
---@return { kind: string, message: string }[]
local function find_warnings(zone, report)
  local warnings, groups, cut_off, specks = {}, report.groups, {}, 0
  local function warn(kind, format, ...) warnings[#warnings + 1] = { kind = kind, message = format:format(...) } end
  for i = 2, #groups do
    if not zone:reachable(groups[1].point, groups[i].point) then
      cut_off[#cut_off + 1] = groups[i]
      specks = specks + (groups[i].area < SPECK * report.area and 1 or 0)
    end
  end
  if #cut_off > 0 then
    local format = "%d of %d groups cannot be reached from the largest, such as the one at %s"
    warn("unreachable", format, #cut_off, #groups, survey.point(cut_off[1].point))
  end
  if specks > 0 then
    warn("specks", "%d of those hold less than 1%% of the ground each; a point may snap to one", specks)
  end
  if report.repairs.branching > 0 then
    warn("branching", "%d edges had more than two faces, and only two stay joined", report.repairs.branching)
  end
  if report.dimensions == 3 and report.repairs.vertical > report.polygons then
    warn("up", "most faces are upright; try --up %s", report.up == "y" and "z" or "y")
  end
  return warnings
end

---@param zone any
---@param file string
---@param kind string
---@return table report
function survey.report(zone, file, kind)
  local report = zone:info()
  report.file, report.kind, report.links = file, kind, list_links(zone)
  report.groups = measure_groups(zone, report)
  report.obstacles, report.areas = 0, {}
  for member in zone:each() do
    if member:type() == "obstacle" then report.obstacles = report.obstacles + 1 end
    local name = member:type() == "area" and member:name()
    if name then report.areas[#report.areas + 1] = name end
  end
  report.warnings = find_warnings(zone, report)
  return report
end

---@param lines string[]
---@param heading string
---@param items any[]
---@param describe fun(item: any): string
local function add_list(lines, heading, items, describe)
  if #items == 0 then return end
  lines[#lines + 1] = ("%s: %d"):format(heading, #items)
  for i = 1, math.min(#items, LISTED) do
    lines[#lines + 1] = "  " .. describe(items[i])
  end
  if #items > LISTED then lines[#lines + 1] = ("  and %d more, which --json lists"):format(#items - LISTED) end
end

---@param report table
---@return string[]
function survey.lines(report)
  local axes = report.up and report.up .. " up" or "the " .. report.plane .. " plane"
  local lines = {
    ("%s: %dD, %s"):format(report.file, report.dimensions, axes),
    ("Mesh: %d polygons, %d vertices, area %s"):format(report.polygons, report.vertices, brief(report.area)),
    ("Bounds: %s to %s"):format(survey.point(report.min), survey.point(report.max)),
    "Inset: " .. (report.inset and brief(report.inset) or "unknown"),
  }
  add_list(lines, "Groups", report.groups, function(group)
    local format = "group %d: %d polygons, area %s, at %s"
    return format:format(group.group, group.polygons, brief(group.area), survey.point(group.point))
  end)
  add_list(lines, "Links", report.links, function(link)
    local way, state = link.both_ways and "<->" or "->", link.enabled and "" or ", disabled"
    return ("%s: %s %s %s%s"):format(link.kind or "link", survey.point(link.from), way, survey.point(link.to), state)
  end)
  add_list(lines, "Areas", report.areas, tostring)
  if report.obstacles > 0 then lines[#lines + 1] = ("Obstacles: %d"):format(report.obstacles) end

  local heading = #lines + 1
  lines[heading] = "Repairs: none"
  for _, repair in ipairs(REPAIRS) do
    if report.repairs[repair[1]] > 0 then
      lines[heading], lines[#lines + 1] = "Repairs:", ("  %d %s"):format(report.repairs[repair[1]], repair[2])
    end
  end
  for _, warning in ipairs(report.warnings) do
    lines[#lines + 1] = "Warning: " .. warning.message
  end
  return lines
end

return survey
