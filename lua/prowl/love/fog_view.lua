-- A team's fog as a texture, one texel a cell: drawn over the world, as a minimap, or by a 3D game's own shader.
-- luacheck: read globals love
local canvas = require "prowl.love.canvas"
local check = require "prowl.check"
local pens = require "prowl.figures.pen"

local fog_view = {}

---GLSL for the pixel stage of a shader, to put before the game's own. `prowl_fog(color, ground, height)` lays the fog
---over a colour, where `ground` is the world position on the ground's two axes. Without `height` it uses the view's
---floor. `view:send(shader)` feeds it.
fog_view.SHADER = [[
uniform Image prowl_fog_texture; // the floors, one under another
uniform vec4 prowl_fog_bounds; // the corner, and one over the size
uniform vec3 prowl_fog_floors; // their number, the view's own, and half a texel of one
uniform float prowl_fog_tops[15];

vec4 prowl_fog_on(vec4 color, vec2 ground, float level) {
  vec2 place = (ground - prowl_fog_bounds.xy) * prowl_fog_bounds.zw;
  place.y = (clamp(place.y, prowl_fog_floors.z, 1.0 - prowl_fog_floors.z) + level) / prowl_fog_floors.x;
  vec4 fog = Texel(prowl_fog_texture, place);
  return vec4(mix(color.rgb, fog.rgb, fog.a), color.a);
}

vec4 prowl_fog(vec4 color, vec2 ground) { return prowl_fog_on(color, ground, prowl_fog_floors.y); }

vec4 prowl_fog(vec4 color, vec2 ground, float height) {
  float level = 0.0;
  for (int i = 0; i < 15; i++) level += step(prowl_fog_tops[i], height);
  return prowl_fog_on(color, ground, min(level, prowl_fog_floors.x - 1.0));
}
]]

---@class prowl.FogViewOptions
---@field team? integer
---@field floor? integer by default that of the team's first explorer
---@field blur? integer|boolean in cells; 1 by default
---@field filter? "linear"|"nearest"

---@class prowl.MinimapOptions
---@field map? any a Texture of the level that covers the fog's bounds
---@field ground? number[] the colour of open cells, without a map
---@field walls? number[] the colour of opaque cells, without a map
---@field friends? number[]|false the colour of the team's explorers
---@field enemies? number[]|false the colour of other teams' stalkers that it sees

---@alias prowl.FogSheet { pixels: any, image: any }

---@class prowl.FogView
---@field package fog prowl.Fog
---@field package options prowl.PixelOptions
---@field package whole prowl.FogSheet
---@field package shown prowl.FogSheet the part that is on the screen
---@field package stack prowl.FogSheet every floor, for shaders
---@field package filter string
---@field package chosen_floor? integer
---@field package second_axis integer which of a point's coordinates is the ground's second
---@field package terrain? { pixels: any, image: any, next_row: integer, floor: integer, left: number, top: number }
local FogView = {}
FogView.__index = FogView

local VIEW_OPTIONS = check.schema "team:any floor:any blur:any filter:linear|nearest"
local MINIMAP_OPTIONS = check.schema("map:any ground:color walls:color friends:color enemies:color", pens.TYPES)
local MINIMAP = {
  ground = { 0.36, 0.42, 0.33 },
  walls = { 0.75, 0.73, 0.68 },
  friends = { 0.35, 0.75, 1 },
  enemies = { 1, 0.3, 0.25 },
}
local CELLS_A_FRAME = 2048 -- how much of the minimap's terrain is read again each time that it is drawn
local CELLS_DRAWN_WHOLE = 512 * 512
local DOT_RADIUS = 2
local unpack = rawget(table, "unpack") or rawget(_G, "unpack")

-- Kept from call to call, so that drawing makes no garbage.
local numbers, tops, region, minimap_options = {}, {}, {}, {}

---@param fog prowl.Fog
---@param options? prowl.FogViewOptions
---@param ... nil
---@return prowl.FogView
function fog_view.new(fog, options, ...)
  local name = "prowl.love.fog_view"
  check.that(name, "fog", fog, getmetatable(fog) == "prowl.Fog", "a Fog")
  options = check.read(name, options, VIEW_OPTIONS)
  check.no_surplus(name, ...)
  local settings = fog:settings()
  local view = setmetatable({
    fog = fog,
    options = { team = options.team or 1, blur = options.blur == nil or options.blur, layout = "overlay" },
    whole = {},
    shown = {},
    stack = {},
    filter = options.filter or "linear",
    chosen_floor = options.floor,
    second_axis = settings.dimensions == 3 and settings.plane == "xz" and 3 or 2,
  }, FogView)
  view.options.floor, view.options.region = options.floor, { 1, 1, 1, 1 }
  check.call(name, fog.pixels, fog, view.options)
  return view
end

---Shows another team's fog from now on.
---@param team integer
function FogView:set_team(team)
  check.call("view:set_team", self.fog.explored_fraction, self.fog, team)
  self.options.team = team or 1
end

---Shows that floor from now on or, given nil, the one that the team's first explorer is on.
---@param floor? integer
function FogView:set_floor(floor)
  check.call("view:set_floor", self.fog.explored_fraction, self.fog, 1, floor)
  self.chosen_floor = floor
end

---The floor that it shows.
---@return integer
function FogView:floor()
  local fog = self.fog
  if self.chosen_floor or fog:floors() == 1 then return math.min(self.chosen_floor or 1, fog:floors()) end
  for member in fog:each() do
    if member.can_see and member:team() == self.options.team and member:is_present() then
      return fog:floor_at(member)
    end
  end
  return 1
end

---Writes floors into one of a view's sheets, one under another. A fog's size may have changed since the last time.
---@param view prowl.FogView
---@param sheet prowl.FogSheet
---@param first integer
---@param last integer
---@param part? integer[]
---@return any image
local function upload(view, sheet, first, last, part)
  local width, height = view.fog:size()
  width, height = part and part[3] or width, part and part[4] or height
  local rows = height * (last - first + 1)
  if
    not (
      sheet.image
      and sheet.image:getWidth() == width
      and sheet.image:getHeight() == rows
      and sheet.pixels:getHeight() == height
    )
  then
    sheet.pixels, sheet.image =
      love.image.newImageData(width, height), love.graphics.newImage(love.image.newImageData(width, rows))
    sheet.image:setFilter(view.filter, view.filter)
  end
  for floor = first, last do
    view.options.floor, view.options.region = floor, part
    sheet.image:replacePixels(view.fog:write_pixels(sheet.pixels, view.options), 1, 1, 0, height * (floor - first))
  end
  return sheet.image
end

---The overlay as a LÖVE Image, brought up to date. It is a new Image whenever the fog has grown.
---@return any
function FogView:texture()
  local floor = self:floor()
  return upload(self, self.whole, floor, floor)
end

---@param texture any
---@param x number
---@param y number
---@param width number
---@param height number
local function stretch(texture, x, y, width, height)
  love.graphics.draw(texture, x, y, 0, width / texture:getWidth(), height / texture:getHeight())
end

---The cells that hold a stretch of the world. Their number changes seldom, so that an Image can be kept for them.
---@param low number
---@param high number
---@param cells integer
---@return integer first, integer count
local function cells_across(low, high, cells)
  local count = 64 * math.ceil((high - low + 4) / 64)
  if count > 0 and count < cells then return math.max(1, math.min(math.floor(low), cells - count + 1)), count end
  return 1, cells
end

---Draws the overlay in world units, under whatever transform is set. Of a large fog, only what is on screen is written.
function FogView:draw()
  local fog, floor, left, top = self.fog, self:floor(), self.fog:bounds()
  local size, columns, rows = fog:cell_size(), fog:size()
  local x1, y1, x2, y2 = canvas.on_screen()
  region[1], region[2], region[3], region[4] = 1, 1, columns, rows
  if columns * rows > CELLS_DRAWN_WHOLE and not love.graphics.getShader() then -- a shader may move it anywhere
    region[1], region[3] = cells_across((x1 - left) / size, (x2 - left) / size, columns)
    region[2], region[4] = cells_across((y1 - top) / size, (y2 - top) / size, rows)
  end
  love.graphics.push "all"
  love.graphics.setColor(1, 1, 1)
  love.graphics.setBlendMode "alpha"
  local image = upload(self, self.shown, floor, floor, region)
  love.graphics.draw(image, left + (region[1] - 1) * size, top + (region[2] - 1) * size, 0, size)
  love.graphics.pop()
end

---Gives a shader that includes `fog_shader` the present fog.
---@param shader any
function FogView:send(shader)
  local fog, left, top, right, bottom = self.fog, self.fog:bounds()
  local floors = fog:floors()
  shader:send("prowl_fog_texture", upload(self, self.stack, 1, floors))
  numbers[1], numbers[2], numbers[3], numbers[4] = left, top, 1 / (right - left), 1 / (bottom - top)
  shader:send("prowl_fog_bounds", numbers)
  numbers[1], numbers[2], numbers[3] = floors, self:floor() - 1, 0.5 / self.stack.pixels:getHeight()
  shader:send("prowl_fog_floors", numbers)
  for floor = 1, 15 do
    tops[floor] = floor < floors and select(2, fog:floor_heights(floor)) or 1e30
  end
  if shader:hasUniform "prowl_fog_tops" then shader:send("prowl_fog_tops", unpack(tops)) end
end

---White where cells are opaque. After the first call a few rows are read each time, so changes show within moments.
---@param view prowl.FogView
---@return any image
local function terrain_texture(view)
  local fog, width, height = view.fog, view.fog:size()
  local terrain, floor, left, top = view.terrain, view:floor(), fog:bounds()
  local is_same_size = terrain and terrain.pixels:getWidth() == width and terrain.pixels:getHeight() == height
  if not (terrain and is_same_size and terrain.floor == floor and terrain.left == left and terrain.top == top) then
    terrain = { pixels = love.image.newImageData(width, height), next_row = 1, floor = floor, left = left, top = top }
  end
  local changed = false
  for _ = 1, terrain.image and math.min(math.ceil(CELLS_A_FRAME / width), height) or height do
    local row = terrain.next_row
    for column = 1, width do
      local alpha = fog:is_opaque(column, row, floor) and 1 or 0
      local red, _, _, known = terrain.pixels:getPixel(column - 1, row - 1)
      if red == 0 or known ~= alpha then
        terrain.pixels:setPixel(column - 1, row - 1, 1, 1, 1, alpha)
        changed = true
      end
    end
    terrain.next_row = row % height + 1
  end
  terrain.image = terrain.image or love.graphics.newImage(terrain.pixels)
  if changed then terrain.image:replacePixels(terrain.pixels) end
  view.terrain = terrain
  return terrain.image
end

---@param view prowl.FogView
---@param member any an explorer or a stalker
---@param options prowl.MinimapOptions
---@return number[]|false|nil color
---@return number? x
---@return number? y
---@return number? z
local function dot_of(view, member, options)
  local team = view.options.team
  if not member:is_present() then return nil end
  if member:team() == team then
    return options.friends ~= false and (options.friends or MINIMAP.friends), member:position()
  end
  if not (member.is_visible and member:is_visible(team)) then return nil end
  return options.enemies ~= false and (options.enemies or MINIMAP.enemies), member:last_seen(team)
end

---Draws the level, the fog, the team's members and the enemies that it sees, stretched over a rectangle.
---A view that was given a floor shows only those who are on it.
---@param x number
---@param y number
---@param width number
---@param height number
---@param options? prowl.MinimapOptions
function FogView:draw_minimap(x, y, width, height, options)
  local name = "view:draw_minimap"
  check.that(name, "x", x, type(x) == "number", "a number")
  check.that(name, "y", y, type(y) == "number", "a number")
  check.that(name, "width", width, type(width) == "number", "a number")
  check.that(name, "height", height, type(height) == "number", "a number")
  options = check.read(name, options, MINIMAP_OPTIONS, 0, minimap_options)
  love.graphics.push "all"
  love.graphics.setBlendMode "alpha"
  if not options.map then
    love.graphics.setColor(options.ground or MINIMAP.ground)
    love.graphics.rectangle("fill", x, y, width, height)
    love.graphics.setColor(options.walls or MINIMAP.walls)
    stretch(terrain_texture(self), x, y, width, height)
  end
  love.graphics.setColor(1, 1, 1)
  if options.map then stretch(options.map, x, y, width, height) end
  stretch(self:texture(), x, y, width, height)
  local left, top, right, bottom = self.fog:bounds()
  for member in self.fog:each() do
    local color, first, second, third = dot_of(self, member, options)
    if color and (not self.chosen_floor or self.fog:floor_at(first, second, third) == self:floor()) then
      local across = (first - left) / (right - left)
      local down = ((self.second_axis == 3 and third or second) - top) / (bottom - top)
      love.graphics.setColor(color)
      if across >= 0 and across <= 1 and down >= 0 and down <= 1 then
        love.graphics.circle("fill", x + across * width, y + down * height, DOT_RADIUS, 8)
      end
    end
  end
  love.graphics.pop()
end

return fog_view
