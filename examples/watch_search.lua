-- Prints a search as it unfolds.
--   lua examples/watch_search.lua [astar|jump] [cells a frame] [seconds a frame]
-- With 0 seconds the frames follow each other as plain text, without colours.
local prowl = require "prowl"

local method, budget, delay = arg[1] or "astar", tonumber(arg[2] or 6), tonumber(arg[3] or 0.05)
if not (method == "astar" or method == "jump") or not (budget and budget >= 1) or not (delay and delay >= 0) then
  io.stderr:write "usage: watch_search.lua [astar|jump] [cells a frame] [seconds a frame]\n"
  os.exit(2)
end

local grid = assert(prowl.grid.from_rows {
  "........................................................",
  "..............#######...................#...............",
  "....................#...................#...............",
  "....................#.........#####.....#.....######....",
  "....................#.............#.....#..........#....",
  "....................#.............#.....#..........#....",
  "....................#.............#.....#..........#....",
  "....................#.............#.....############....",
  "..........###########.............#.....................",
  "..................................#.....................",
  "..........................#########.....................",
  "........................................................",
})
local start, goal = { 4, 6 }, { 47, 6 }

local MARKS = { wall = "#", unseen = ".", open = "o", closed = "x", path = "*", start = "S", goal = "G" }
local COLOURS = { wall = 37, unseen = 90, open = 32, closed = 34, path = 93, start = 91, goal = 91 }
local is_animated = delay > 0

local job = grid:start_search(start[1], start[2], goal[1], goal[2], { method = method })
local width, height = grid:size()

local function kind_of(column, row, on_path)
  if column == start[1] and row == start[2] then return "start" end
  if column == goal[1] and row == goal[2] then return "goal" end
  if on_path[row * width + column] then return "path" end
  return grid:is_blocked(column, row) and "wall" or job:cell(column, row) or "unseen"
end

local function draw(on_path)
  local lines, latest, caption = {}, 0, ""
  for row = 1, height do
    local marks = {}
    for column = 1, width do
      local kind = kind_of(column, row, on_path)
      marks[column] = is_animated and ("\27[%dm%s\27[0m"):format(COLOURS[kind], MARKS[kind]) or MARKS[kind]
      local _, g, h, order = job:cell(column, row)
      if order and order > latest then
        latest = order
        caption = ("expansion %d at %d, %d: F = G + H = %.2f + %.2f"):format(order, column, row, g, h)
      end
    end
    lines[row] = table.concat(marks)
  end
  io.write(is_animated and "\27[H\27[J" or "", table.concat(lines, "\n"), "\n", caption, "\n\n")
  io.flush()
end

while not job:step(budget) do
  draw {}
  local resume = os.clock() + delay
  repeat -- plain Lua cannot sleep
  until os.clock() >= resume
end

local path, on_path = assert(job:result()), {}
for i = 1, #path do
  local column, row = path:point(i)
  on_path[row * width + column] = true
end
draw(on_path)
print(("o open, x closed, * the path: %d cells, length %.2f"):format(#path, path:length()))
