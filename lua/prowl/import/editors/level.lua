-- A level as both editors' readers give it: outlines in the editor's pixels, each with a role.
local core = require "prowl.core"
local data = require "prowl.import.editors.data"

---@class prowl.editors.Piece
---@field [integer] number x1, y1, x2, y2, ...
---@field role prowl.editors.Role
---@field is_line? boolean
---@field column? integer where it is exactly one cell of a staggered map
---@field row? integer

---@class prowl.editors.Box
---@field left number
---@field top number
---@field right number
---@field bottom number

---@class prowl.editors.Level
---@field place string
---@field roles prowl.editors.Roles
---@field pieces prowl.editors.Piece[]
---@field grounds number[][] outlines of the ground, unless the option `walkable` is given
---@field layout? prowl.tiled.Layout unless it is orthogonal
---@field block? prowl.tiled.Block its cells, with `layout`
---@field tile_width number
---@field tile_height number
---@field lattice_x number a corner of some cell of a grid
---@field lattice_y number
---@field height number what `flip_y` counts from
---@field complaint? string why the options do not fit it, where that was deferred
---@field private corners integer
local Level = {}
Level.__index = Level

local MAX_CORNERS = 2 ^ 22

---@param place string
---@param roles prowl.editors.Roles
---@return prowl.editors.Level
function Level.new(place, roles)
  local level = { place = place, roles = roles, pieces = {}, grounds = {}, corners = 0, lattice_x = 0, lattice_y = 0 }
  return setmetatable(level, Level)
end

---@param box prowl.editors.Box
---@return number[]
function Level.corners_of(box)
  return { box.left, box.top, box.right, box.top, box.right, box.bottom, box.left, box.bottom }
end

---@param box prowl.editors.Box? which is changed
---@param outline number[]
---@return prowl.editors.Box
function Level.enclose(box, outline)
  box = box or { left = math.huge, top = math.huge, right = -math.huge, bottom = -math.huge }
  for i = 1, #outline, 2 do
    box.left, box.right = math.min(box.left, outline[i]), math.max(box.right, outline[i])
    box.top, box.bottom = math.min(box.top, outline[i + 1]), math.max(box.bottom, outline[i + 1])
  end
  return box
end

---Fails unless the options fit the level.
---@param options table
---@param place string
---@param found string what the level has
function Level:check(options, place, found)
  self.complaint = self.roles:check(place, found)
  if self.complaint and not options.defers_check then data.raise(self.complaint) end
end

---@return prowl.editors.Box box round the ground
function Level:bounds()
  local box = Level.enclose(nil, {})
  for _, ground in ipairs(self.grounds) do
    Level.enclose(box, ground)
  end
  return box
end

---Takes the outline over. A point, and whatever has no role, is left out.
---@param outline table
---@param role prowl.editors.Role
---@param is_line? boolean
function Level:add(outline, role, is_line)
  if role == self.roles.none or #outline < 4 then return end
  self.corners = self.corners + #outline / 2
  if self.corners > MAX_CORNERS then data.fail(self.place, "its shapes have over %.0f corners", MAX_CORNERS) end
  outline.role, outline.is_line = role, is_line or #outline == 4
  self.pieces[#self.pieces + 1] = outline
end

---@class prowl.editors.Cells
---@field columns integer
---@field rows integer
---@field vertex prowl.editors.Placer from a column and a row, which count from 0, to a corner of the lattice

---Adds cells as few parallelograms: a run of one role joins the same run in the row above.
---@param cells prowl.editors.Cells
---@param role_at fun(position: integer, column: integer, row: integer): prowl.editors.Role? positions count from 1
function Level:add_cells(cells, role_at)
  local columns, vertex, above = cells.columns, cells.vertex, {}
  for row = 0, columns > 0 and cells.rows - 1 or -1 do
    local runs, start, role = {}, 0, nil
    for column = 0, columns do
      local here = column < columns and role_at(row * columns + column + 1, column, row) or nil
      if here ~= role then
        local run = above[start]
        if role and role ~= self.roles.none then
          if not (run and run.role == role and run.stop == column) then
            run = { 0, 0, 0, 0, 0, 0, 0, 0, stop = column }
            run[1], run[2] = vertex(start, row)
            run[3], run[4] = vertex(column, row)
            self:add(run, role)
          end
          run[5], run[6] = vertex(column, row + 1)
          run[7], run[8] = vertex(start, row + 1)
          runs[start] = run
        end
        start, role = column, here
      end
    end
    above = runs
  end
end

---From the editor's pixels to the game's units.
---@alias prowl.editors.Placer fun(x: number, y: number): number, number

---@param place string
---@param options table
---@param height number
---@return prowl.editors.Placer
function Level.placer(place, options, height)
  local scale, origin = options.scale or 1, options.origin or { 0, 0 }
  return function(x, y)
    x, y = origin[1] + x * scale, origin[2] + (options.flip_y and height - y or y) * scale
    if not (math.abs(x) <= 1e15 and math.abs(y) <= 1e15) then
      data.fail(place, "it reaches past 1e15; check 'scale'")
    end
    return x, y
  end
end

---@param outline number[]
---@param placer prowl.editors.Placer
---@return table
function Level.place_outline(outline, placer)
  local placed = {}
  for i = 1, #outline, 2 do
    placed[i], placed[i + 1] = placer(outline[i], outline[i + 1])
  end
  return placed
end

---@param options table
---@param may_be_empty? boolean
---@return prowl.Zone? zone nil only where it may be empty
function Level:zone(options, may_be_empty)
  local placer = Level.placer(self.place, options, self.height)
  local plan = { walkable = {}, obstacles = {}, walls = {}, areas = {} }
  plan.radius, plan.weld, plan.plane = options.radius, options.weld, options.plane
  plan.tile_size = math.min(self.tile_width, self.tile_height) * (options.scale or 1)
  for _, ground in ipairs(options.walkable and {} or self.grounds) do
    table.insert(plan.walkable, Level.place_outline(ground, placer))
  end
  for name in pairs(options.areas or {}) do
    plan.areas[name] = {}
  end
  for _, piece in ipairs(self.pieces) do
    local shape, role = Level.place_outline(piece, placer), piece.role
    shape.see_through = role.see_through
    if role.solid or role.see_through then
      table.insert(piece.is_line and plan.walls or plan.obstacles, shape)
    elseif not piece.is_line then
      if role.walkable then table.insert(plan.walkable, shape) end
      if role.area then table.insert(plan.areas[role.area], shape) end
    end
  end
  if #plan.walkable == 0 and may_be_empty then return nil end
  if #plan.walkable == 0 then data.fail(self.place, "no walkable ground: what 'walkable' names is empty or solid") end
  local zone, message = core.zone.from_shapes(plan)
  if not (zone or may_be_empty and tostring(message):find "^no walkable ground") then
    local is_covered = not options.solid and tostring(message):find "obstacles cover"
    local remedy = "; a picture may be named like a wall, so say what blocks with the option 'solid'"
    data.fail(self.place, "%s%s", message, is_covered and remedy or "")
  end
  return zone
end

---An editor's object or entity, which serves as a shape. A point, a rectangle and a circle have `x` and `y`; a polygon
---and a polyline are lists of points.
---@class prowl.NamedShape: prowl.Shape
---@field kind "point"|"rectangle"|"circle"|"polygon"|"polyline"
---@field centre number[] the middle of its bounds
---@field name string
---@field class string
---@field id? integer|string
---@field layer string
---@field properties table<string, any>
---@field z? number the same as `y`, with `plane = "xz"`
---@field heading? number the way that its own x axis points, in radians
---@field points? number[][] glTF: where its children are, in order of name
---@field tile? integer Tiled: a tile object's global tile id
---@field tags? string[] LDtk
---@field level? string LDtk
---@field pivot? number[] LDtk

---@param kind string
---@param outline number[] placed already
---@param options table
---@return prowl.NamedShape
function Level.named_shape(kind, outline, options)
  local box = Level.enclose(nil, outline)
  local x, y = (box.left + box.right) / 2, (box.top + box.bottom) / 2
  local shape = { kind = kind, centre = { x, y } }
  if kind == "rectangle" then
    shape.x, shape.y, shape.width, shape.height = box.left, box.top, box.right - box.left, box.bottom - box.top
  elseif kind == "point" or kind == "circle" then
    shape.x, shape.y = x, y
  else
    for i = 1, #outline, 2 do
      shape[#shape + 1] = { outline[i], outline[i + 1] }
    end
  end
  if options.plane == "xz" then shape.z = shape.y end
  return shape
end

return Level
