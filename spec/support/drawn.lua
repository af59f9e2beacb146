-- Holds a zone to a drawing that spec/fixtures/tiled/drawn/export has made with Tiled's own renderer.
local drawn = {}

local CLEAR = 3 -- Tiled outlines and shadows its objects, so pixels this near an edge are not judged

local function read(path)
  local rows = {}
  for line in io.lines(path) do
    local row, x = {}, 0
    for dark, white in line:gmatch "(%d+) (%d+)" do
      x = x + dark
      for column = x, x + white - 1 do
        row[column] = true
      end
      x = x + white
    end
    rows[#rows + 1], rows.width = row, x
  end
  return rows
end

local function is_clear(rows, x, y)
  for row = y - CLEAR, y + CLEAR do
    for column = x - CLEAR, x + CLEAR do
      if (rows[row + 1] or {})[column] ~= rows[y + 1][x] then return false end
    end
  end
  return true
end

-- The drawing's top left is at (x0, y0) in the zone. Gives how many pixels are wrong, and how many are ground.
function drawn.compare(zone, path, x0, y0)
  local rows, wrong, ground = read(path), 0, 0
  for y = 0, #rows - 1, 2 do
    for x = 0, rows.width - 1, 2 do
      local is_ground = rows[y + 1][x] == true
      ground = ground + (is_ground and 1 or 0)
      if zone:contains(x0 + x + 0.5, y0 + y + 0.5) ~= is_ground and is_clear(rows, x, y) then wrong = wrong + 1 end
    end
  end
  return wrong, ground
end

return drawn
