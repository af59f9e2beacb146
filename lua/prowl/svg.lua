-- Pictures of zones, grids, crowds, worlds, fogs, paths and plain shapes as SVG, seen from above. A picture is a list
-- of elements in pixels, so it is as sharp far from the origin as near it. Later calls draw over earlier ones.
local agent_figures = require "prowl.figures.agents"
local cell_figures = require "prowl.figures.cells"
local check = require "prowl.check"
local files = require "prowl.files"
local fog_layers = require "prowl.svg.fog"
local list_links = require "prowl.svg.links"
local markup = require "prowl.svg.markup"
local member_figures = require "prowl.figures.members"
local npc_figures = require "prowl.figures.npcs"
local new_pen = require "prowl.svg.pen"
local pens = require "prowl.figures.pen"
local trace_path = require "prowl.svg.path"
local zone_layers = require "prowl.svg.zone"

local svg = {}

local MARGIN, TITLE_HEIGHT, KEY_HEIGHT, LETTER_WIDTH = 16, 26, 22, 7
local INK, PAPER, PATH_COLOR, LINK_COLOR = "#22303c", "#fbfaf7", "#d1342f", "#7b3fb5"
local STYLE = check.schema "fill:any stroke:any width:number opacity:number dashed:any size:number anchor:any label:any"
local PICTURE = check.schema "zone:any grid:any min:table max:table size:number title:any flip:flag"
local ZONE = check.schema("triangles:flag heights:heights members:flag key:flag", pens.TYPES)
local CROWD = check.schema("paths:flag heights:heights", pens.TYPES)
local WORLD = check.schema("team:count labels:flag heights:heights", pens.TYPES)
local FOG = check.schema "team:any floor:any"

---@class prowl.svg.Style
---@field fill? string a CSS colour
---@field stroke? string a CSS colour
---@field width? number of the stroke, in pixels
---@field opacity? number
---@field dashed? boolean
---@field size? number of text or a marker, in pixels
---@field anchor? "start"|"middle"|"end" of text
---@field label? string text beside a marker

---@class prowl.svg.Picture
---@field left number
---@field top number
---@field scale number pixels a unit
---@field second 2|3 which coordinate runs down the page
---@field up? 2|3
---@field flip boolean
---@field width number
---@field height number without the key
---@field offset number pixels above the drawing
---@field title? string
---@field subject? prowl.Zone
---@field elements string[]
---@field keys string[][]
local Picture = {}
Picture.__index = Picture

---@param value any
---@return boolean
local function is_finite(value) return type(value) == "number" and value - value == 0 end

---@class prowl.svg.Options
---@field zone? prowl.Zone gives the bounds and the axes
---@field grid? prowl.Grid gives the bounds
---@field min? number[] the low corner of what is shown
---@field max? number[]
---@field size? number pixels along the longer side; 960 by default
---@field title? string
---@field flip? boolean draw the ground's second axis upward; the default where z is up

---@param options prowl.svg.Options
---@return prowl.svg.Picture
function svg.new(options)
  local name = "prowl.svg.new"
  options = check.read(name, options, PICTURE)
  local zone, size = options.zone, options.size or 960
  check.that(
    name,
    "zone",
    zone,
    type(zone) == "userdata" or zone == nil and (options.min or options.grid),
    "a Zone, or give 'grid', or 'min' and 'max'"
  )
  check.that(name, "size", size, is_finite(size) and size >= 64 and size <= 32768, "a number from 64 to 32768")
  local info = zone and zone:info() or {}
  if options.grid ~= nil then
    check.that(name, "grid", options.grid, getmetatable(options.grid) == "prowl.Grid" and not info.up, "a Grid, in 2D")
    local left, top, right, bottom = options.grid:bounds()
    info = { min = { left, top }, max = { right, bottom } }
  end
  local min, max = options.min or info.min, options.max or info.max
  local second = info.up == "y" and 3 or 2
  for _, corner in ipairs { { "min", min }, { "max", max } } do
    local point = corner[2]
    local is_point = type(point) == "table" and is_finite(point[1]) and is_finite(point[second])
    check.that(name, corner[1], point, is_point, "an array of coordinates")
  end
  local across, down = max[1] - min[1], max[second] - min[second]
  check.that(name, "max", max, across > 0 and down > 0, "beyond 'min' on both axes")

  local scale = (size - 2 * MARGIN) / math.max(across, down)
  local flip = options.flip or options.flip == nil and info.up == "z"
  local offset = MARGIN + (options.title and TITLE_HEIGHT or 0)
  return setmetatable({
    left = min[1],
    top = flip and max[second] or min[second],
    scale = scale,
    second = second,
    up = info.up and 5 - second,
    flip = flip,
    width = math.max(across * scale + 2 * MARGIN, math.min(size, 320)),
    height = down * scale + offset + MARGIN,
    offset = offset,
    title = options.title,
    subject = zone,
    elements = {},
    keys = {},
  }, Picture)
end

---@package
---@param x number
---@param y number the ground's second coordinate
---@return number, number
function Picture:pixel(x, y)
  return MARGIN + (x - self.left) * self.scale, self.offset + (self.flip and self.top - y or y - self.top) * self.scale
end

---Reads a point as one value. Two coordinates are on the ground, even in a picture of a 3D zone.
---@package
---@param name string
---@param point any
---@param depth? integer
---@return number, number
function Picture:locate(name, point, depth)
  local kind, at = type(point), nil
  if kind == "table" and point[1] then
    at = point
  elseif (kind == "table" or kind == "userdata") and point.x then
    local is_xz = self.second == 3 or self.subject and self.subject:info().plane == "xz"
    at = { point.x, is_xz and point.z or point.y }
  elseif (kind == "table" or kind == "userdata") and type(point.position) == "function" then
    at = { point:position() }
  end
  local x, y = at and at[1], at and at[at[3] and self.second or 2]
  check.that(name, "point", point, is_finite(x) and is_finite(y), "a point as one value", 1 + (depth or 0))
  return self:pixel(x --[[@as number]], y --[[@as number]])
end

---@package
---@param name string
---@param points any
---@return string data for an SVG path
function Picture:trace(name, points)
  check.that(name, "points", points, type(points) == "table", "a list of points", 1)
  local pixels, is_flat = {}, type(points[1]) == "number"
  for i = 1, #points, is_flat and 2 or 1 do
    local x, y = self:locate(name, is_flat and { points[i], points[i + 1] } or points[i], 1)
    pixels[#pixels + 1] = markup.pair(x, y)
  end
  return #pixels > 0 and "M" .. table.concat(pixels, " ") or ""
end

---@package
---@param tag string
---@param geometry any[] names and values in turn
---@param style prowl.svg.Style
---@param defaults prowl.svg.Style
---@param text? string
---@return prowl.svg.Picture
function Picture:add(tag, geometry, style, defaults, text)
  self.elements[#self.elements + 1] = markup.element(tag, markup.styled(geometry, style, defaults), text)
  return self
end

---@param points prowl.Point[]|number[] points, or a flat list of pairs on the ground
---@param style? prowl.svg.Style
---@return prowl.svg.Picture
function Picture:line(points, style)
  local data = self:trace("picture:line", points)
  return self:add("path", { "d", data }, check.read("picture:line", style, STYLE), { stroke = INK, width = 1.5 })
end

---@param points prowl.Point[]|number[] points, or a flat list of pairs on the ground
---@param style? prowl.svg.Style
---@return prowl.svg.Picture
function Picture:polygon(points, style)
  local data = self:trace("picture:polygon", points)
  return self:add("path", { "d", data .. "Z" }, check.read("picture:polygon", style, STYLE), { fill = INK })
end

---@param corner prowl.Point the low corner
---@param width number
---@param height number along the ground's second axis
---@param style? prowl.svg.Style
---@return prowl.svg.Picture
function Picture:rectangle(corner, width, height, style)
  local name = "picture:rectangle"
  local x, y = self:locate(name, corner)
  check.that(name, "width", width, is_finite(width) and width >= 0, "a length")
  check.that(name, "height", height, is_finite(height) and height >= 0, "a length")
  width, height = width * self.scale, height * self.scale
  local geometry = { "x", x, "y", self.flip and y - height or y, "width", width, "height", height }
  geometry[9], geometry[10] = "shape-rendering", "crispEdges" -- so that cells side by side show no seam
  return self:add("rect", geometry, check.read(name, style, STYLE), { fill = INK })
end

---@param centre prowl.Point
---@param radius number in the zone's units
---@param style? prowl.svg.Style
---@return prowl.svg.Picture
function Picture:circle(centre, radius, style)
  local x, y = self:locate("picture:circle", centre)
  check.that("picture:circle", "radius", radius, is_finite(radius) and radius >= 0, "a length")
  local geometry = { "cx", x, "cy", y, "r", radius * self.scale }
  return self:add("circle", geometry, check.read("picture:circle", style, STYLE), { fill = INK })
end

---@package
---@param x number
---@param y number
---@param text any
---@param style prowl.svg.Style
---@return prowl.svg.Picture
function Picture:write(x, y, text, style)
  local geometry = { "x", x, "y", y, "font-size", style.size or 12, "text-anchor", style.anchor or "start" }
  return self:add("text", geometry, style, { fill = INK }, tostring(text))
end

---@param point prowl.Point
---@param text string
---@param style? prowl.svg.Style
---@return prowl.svg.Picture
function Picture:text(point, text, style)
  local x, y = self:locate("picture:text", point)
  return self:write(x, y, text, check.read("picture:text", style, STYLE))
end

---A dot of a fixed size in pixels, with an optional label.
---@param point prowl.Point
---@param style? prowl.svg.Style
---@return prowl.svg.Picture
function Picture:marker(point, style)
  local x, y = self:locate("picture:marker", point)
  style = check.read("picture:marker", style, STYLE)
  local radius = (style.size or 10) / 2
  self:add("circle", { "cx", x, "cy", y, "r", radius }, style, { fill = INK, stroke = "#fff", width = 1.5 })
  if not style.label then return self end
  local side = x > self.width * 0.85 and -1 or 1
  return self:write(x + side * (radius + 3), y + 4, style.label, { anchor = side < 0 and "end" or "start" })
end

---Adds an entry to the key under the picture.
---@param color string
---@param text string
---@return prowl.svg.Picture
function Picture:key(color, text)
  self.keys[#self.keys + 1] = { tostring(color), tostring(text) }
  return self
end

---@class prowl.svg.ZoneOptions
---@field triangles? boolean outline each triangle; true by default
---@field heights? number[] the lowest and the highest ground to draw
---@field members? boolean draw doors, areas and whatever else has been added, but for links; true by default
---@field key? boolean add groups and heights to the key; true by default

---Draws the picture's zone: a hue for each group, darker as the ground rises, and walls.
---@param options? prowl.svg.ZoneOptions
---@return prowl.svg.Picture
function Picture:zone(options)
  options = check.read("picture:zone", options, ZONE)
  if not self.subject then check.fail("picture:zone", "this picture has no zone; give prowl.svg.new one") end
  local pen = new_pen(self, self.subject, options.heights)
  local layers, keys = zone_layers(self.subject, {
    pixel = function(x, y) return self:pixel(x, y) end,
    second = self.second,
    up = self.up,
    low = pen.low,
    high = pen.high,
    triangles = options.triangles ~= false,
    ink = INK,
  })
  self.elements[#self.elements + 1] = layers
  if options.members ~= false then member_figures.draw_shapes(pen, self.subject) end
  for _, key in ipairs(options.key ~= false and keys or {}) do
    self:key(key[1], key[2])
  end
  return self
end

---Draws a grid's cells, coloured by what they block and cost.
---@param grid prowl.Grid
---@return prowl.svg.Picture
function Picture:grid(grid)
  check.that("picture:grid", "grid", grid, getmetatable(grid) == "prowl.Grid", "a Grid")
  local across, down = self.width / self.scale, (self.height - self.offset) / self.scale
  local top = self.flip and self.top - down or self.top
  cell_figures.draw_grid(new_pen(self), grid, self.left, top, self.left + across, top + down)
  return self
end

---Draws each agent's body and heading, coloured by its state, the way ahead of it, and what it waits for.
---@param crowd prowl.Crowd
---@param options? { paths: boolean?, heights: number[]? }
---@return prowl.svg.Picture
function Picture:crowd(crowd, options)
  check.that("picture:crowd", "crowd", crowd, getmetatable(crowd) == "prowl.Crowd", "a Crowd")
  options = check.read("picture:crowd", options, CROWD)
  agent_figures.draw_crowd(new_pen(self, crowd:zone(), options.heights), crowd, options)
  return self
end

---Draws what each NPC sees, knows and is doing.
---@param world prowl.World
---@param options? { team: integer?, labels: boolean?, heights: number[]? }
---@return prowl.svg.Picture
function Picture:world(world, options)
  check.that("picture:world", "world", world, require("prowl.world").is_world(world), "a world")
  options = check.read("picture:world", options, WORLD)
  npc_figures.draw_world(new_pen(self, world.zone, options.heights), world, options)
  return self
end

---Shades what a team does not see now, and more darkly what it has never seen.
---@param fog prowl.Fog
---@param options? { team: integer?, floor: integer? }
---@return prowl.svg.Picture
function Picture:fog(fog, options)
  check.that("picture:fog", "fog", fog, getmetatable(fog) == "prowl.Fog", "a Fog")
  options = check.read("picture:fog", options, FOG)
  local pixels =
    check.call("picture:fog", fog.pixels, fog, { team = options.team, floor = options.floor, layout = "mask" })
  self.elements[#self.elements + 1] = fog_layers(self, fog, pixels)
  return self
end

---Draws the zone's links as arrows, each named by its kind. Disabled ones are faint.
---@param style? prowl.svg.Style
---@return prowl.svg.Picture
function Picture:links(style)
  style = check.read("picture:links", style, STYLE)
  if not self.subject then check.fail("picture:links", "this picture has no zone; give prowl.svg.new one") end
  for _, link in ipairs(list_links(self.subject)) do
    local x1, y1 = self:locate("picture:links", link.from)
    local x2, y2 = self:locate("picture:links", link.to)
    local data = markup.arrow(x1, y1, x2, y2) .. (link.both_ways and markup.arrow(x2, y2, x1, y1) or "")
    local look = { stroke = LINK_COLOR, width = 2, opacity = not link.enabled and 0.35 or nil }
    self:add("path", { "class", "link", "d", data }, style, look)
    if link.kind then
      self:write((x1 + x2) / 2 + 6, (y1 + y2) / 2 - 6, link.kind, { fill = style.stroke or LINK_COLOR })
    end
  end
  return self
end

---Draws a Path, dashed where it runs under a higher floor.
---@param path prowl.Path
---@param style? prowl.svg.Style
---@return prowl.svg.Picture
function Picture:path(path, style)
  local name = "picture:path"
  check.that(name, "path", path, type(path) == "userdata" and path.point, "a Path")
  style = check.read(name, style, STYLE)
  local runs = trace_path(self, path)
  for _, covered in ipairs { true, false } do
    local look = { stroke = PATH_COLOR, width = 2.5, dashed = covered }
    if #runs[covered] > 0 then self:add("path", { "class", "path", "d", table.concat(runs[covered]) }, style, look) end
  end
  return self
end

---@return string
function Picture:encode()
  local extras = setmetatable({ elements = {} }, Picture)
  if self.title then extras:write(MARGIN, MARGIN + 12, self.title, { size = 16 }) end
  local x, y = MARGIN, self.height
  for _, key in ipairs(self.keys) do
    local width = 30 + #key[2] * LETTER_WIDTH
    if x > MARGIN and x + width > self.width then
      x, y = MARGIN, y + KEY_HEIGHT
    end
    extras:add(
      "rect",
      { "x", x, "y", y - 4, "width", 12, "height", 12 },
      {},
      { fill = key[1], stroke = INK, width = 0.5 }
    )
    extras:write(x + 17, y + 6, key[2], {})
    x = x + width
  end
  local width, height = math.ceil(self.width), math.ceil(#self.keys > 0 and y + KEY_HEIGHT or y)
  return table.concat({
    ('<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %d %d"'):format(
      width,
      height,
      width,
      height
    ),
    '  font-family="sans-serif" stroke-linejoin="round" stroke-linecap="round">',
    markup.element("rect", { "width", "100%", "height", "100%", "fill", PAPER }),
    table.concat(self.elements, "\n"),
    table.concat(extras.elements, "\n"),
    "</svg>\n",
  }, "\n")
end

---@param path string
---@return true? done
---@return string? message
function Picture:save(path)
  check.that("picture:save", "path", path, type(path) == "string", "a file's path")
  return files.write(path, self:encode())
end

return svg
