-- The rules of sight, written the slow and obvious way, for the fog's specs to be held to.
-- A map has `width` and `height`, and `opaque` and `heights` by key. Its cells are 1 wide and count from 0.
local sight = {}

function sight.key(x, y) return (y + 500) * 1000 + x + 500 end
local key = sight.key

local function sign(number) return number > 0 and 1 or number < 0 and -1 or 0 end

-- Whether the segment from the eye to a centre passes through the inside of a cell that lies between the two.
local function enters(eye_x, eye_y, run, rise, x, y)
  local above, below, reaches_x, reaches_y = false, false, false, false
  for corner = 0, 3 do
    local across, down = x + corner % 2 - eye_x, y + math.floor(corner / 2) - eye_y
    local side = run * down - rise * across
    above, below = above or side > 0, below or side < 0
    reaches_x, reaches_y = reaches_x or run == 0 or across * run > 0, reaches_y or rise == 0 or down * rise > 0
  end
  return above and below and reaches_x and reaches_y
end

local function is_clear(eye, blocks, to_x, to_y)
  local run, rise = to_x + 0.5 - eye.x, to_y + 0.5 - eye.y
  local across, down = to_x >= eye.column and 1 or -1, to_y >= eye.row and 1 or -1
  for y = eye.row, to_y, down do
    for x = eye.column, to_x, across do
      if blocks[key(x, y)] and enters(eye.x, eye.y, run, rise, x, y) then return false end
      if x ~= to_x and y ~= to_y and blocks[key(x + across, y)] and blocks[key(x, y + down)] then
        local corner_x, corner_y = x + (across + 1) / 2, y + (down + 1) / 2
        if run * (corner_y - eye.y) == rise * (corner_x - eye.x) then return false end
      end
    end
  end
  return true
end

local function is_in_view(eye, explorer, x, y)
  local run, rise = x + 0.5 - eye.x, y + 0.5 - eye.y
  local distance = math.sqrt(run * run + rise * rise)
  if distance > explorer.radius then return false end
  if not explorer.angle then return true end
  local ahead = (run * math.cos(explorer.heading) + rise * math.sin(explorer.heading)) / distance
  return ahead >= math.cos(explorer.angle / 2) - 1e-12
end

-- The set of cells, by key, that an explorer with these options sees.
function sight.cells(map, explorer)
  local eye = { x = explorer.position[1], y = explorer.position[2] }
  eye.column, eye.row = math.floor(eye.x), math.floor(eye.y)
  if explorer.mode == "basic" then
    eye.x, eye.y = eye.column + 0.5, eye.row + 0.5
  end
  local own, circular = key(eye.column, eye.row), explorer.mode == "circular"
  local level = (map.heights[own] or 0) + (explorer.height or 0)
  local blocks, candidates, open, seen = {}, {}, {}, {}
  for y = 0, map.height - 1 do
    for x = 0, map.width - 1 do
      local cell = key(x, y)
      local too_high = not circular and (map.heights[cell] or 0) > level
      blocks[cell] = cell ~= own and (too_high or map.opaque[cell])
      if cell == own or not too_high and is_in_view(eye, explorer, x, y) then candidates[#candidates + 1] = { x, y } end
    end
  end
  for _, cell in ipairs(candidates) do
    local x, y = cell[1], cell[2]
    open[key(x, y)] = not blocks[key(x, y)] and (circular or is_clear(eye, blocks, x, y))
  end
  for _, cell in ipairs(candidates) do
    local x, y = cell[1], cell[2]
    local nearer_x, nearer_y = x - sign(x - eye.column), y - sign(y - eye.row)
    local faces = open[key(nearer_x, y)] or open[key(x, nearer_y)] or open[key(nearer_x, nearer_y)]
    seen[key(x, y)] = open[key(x, y)] or map.opaque[key(x, y)] and faces or nil
  end
  return seen
end

-- A fog's cells as rows of text: "." visible, "-" explored and "#" hidden.
function sight.picture(fog, team)
  local width, height = fog:size()
  local marks, rows = { visible = ".", explored = "-", hidden = "#" }, {}
  for row = 1, height do
    local line = {}
    for column = 1, width do
      line[column] = marks[fog:cell(column, row, team)]
    end
    rows[row] = table.concat(line)
  end
  return rows
end

-- The events of the last update, as "kind id team".
function sight.events(fog)
  local events = {}
  for kind, stalker, team in fog:events() do
    events[#events + 1] = ("%s %s %d"):format(kind, stalker:id(), team)
  end
  return events
end

return sight
