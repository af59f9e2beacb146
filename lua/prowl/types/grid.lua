---@meta
-- Grids, their searches and their fields. Columns and rows count from 1.

---@class prowl.GridLayout
---@field cell_size? number a cell's width in world units, or a hexagon's from side to side; 1 by default
---@field origin? prowl.Point the corner of the box round all the cells, on the side of column 1 and row 1
---@field orientation? "orthogonal"|"isometric"|"staggered"|"hexagonal" as in Tiled
---@field cell_width? number of the box round one cell, in place of `cell_size`
---@field cell_height? number
---@field side_length? number of a hexagon's two sides that lie along the staggered axis
---@field stagger_axis? "x"|"y" "y", the default, shifts rows in turn, and "x" columns
---@field stagger_index? "odd"|"even" which are shifted, counted from 0 as in Tiled; "odd" by default
---@field flip_y? boolean rows run from the origin toward lower y
---@field plane? "xy"|"xz" the fields to read from a vector

---@class prowl.GridOptions: prowl.GridLayout
---@field blocked? boolean whether every cell starts blocked

---A string of characters, a number, a list of those, or a set such as `{ [3] = true }`.
---@alias prowl.GridSymbols string|number|(string|number)[]|table<string|number, boolean>

---@class prowl.GridMapOptions: prowl.GridLayout
---@field blocked? prowl.GridSymbols by default #, @, O, T and every number but zero
---@field see_through? prowl.GridSymbols blocked for walking but not for sight
---@field costs? table<string|number, number> from characters or a number to their cost

---@class prowl.GridMoveOptions
---@field method? "auto"|"astar"|"jump"
---@field diagonal? "no_corners"|"never"|"one_corner"|"always"
---@field size? integer a unit of n by n cells
---@field smooth? boolean straight lines at any angle

---@class prowl.GridPathOptions: prowl.GridMoveOptions
---@field partial? boolean go to the reachable cell nearest the goal
---@field into? prowl.Path a Path to reuse

---@class prowl.GridFieldOptions: prowl.GridMoveOptions
---@field max_distance? number where the field ends
---@field into? prowl.GridField a field of this grid to reuse

---@alias prowl.GridReason "outside"|"start_blocked"|"goal_blocked"|"unreachable"

---@class prowl.Grid: userdata
local Grid = {}

---@return integer columns, integer rows
function Grid:size() end

---@return number
function Grid:cell_size() end

---@return number min_x, number min_y, number max_x, number max_y
function Grid:bounds() end

---Options that make another grid with this layout.
---@return prowl.GridLayout
function Grid:settings() end

---What catching up with `edits`, and `search`, have cost.
---@return table<string, { count: integer, seconds: number }>
function Grid:stats() end

---The memory that the grid holds, with what its searches keep.
---@return integer
function Grid:bytes() end

---True outside the grid too.
---@param column integer
---@param row integer
---@return boolean
function Grid:is_blocked(column, row) end

---@param column integer
---@param row integer
---@param on boolean
function Grid:set_blocked(column, row, on) end

---@param column integer
---@param row integer
---@return boolean
function Grid:is_see_through(column, row) end

---Lets sight cross the cell even while it is blocked.
---@param column integer
---@param row integer
---@param on boolean
function Grid:set_see_through(column, row, on) end

---@param column integer
---@param row integer
---@return number? cost
---@return "outside"? reason
function Grid:cost(column, row) end

---A step costs its length times the cost of the cell that it enters.
---@param column integer
---@param row integer
---@param cost number from 0.001 to 1e6
function Grid:set_cost(column, row, cost) end

---Gives nil and "outside" off the grid.
---@param x number|prowl.Point
---@param y? number
---@return integer column, integer row
function Grid:to_cell(x, y) end

---The cell's centre.
---@param column integer
---@param row integer
---@return number x, number y
function Grid:to_world(column, row) end

---The cell's outline, as x and y for each corner.
---@param column integer
---@param row integer
---@param list? number[] a list to fill
---@return number[]
function Grid:corners(column, row, list) end

---The cells in the grid that share a side with it, as a column and a row for each.
---@param column integer
---@param row integer
---@param list? integer[] a list to fill
---@return integer[]
function Grid:neighbours(column, row, list) end

---The fewest steps from neighbour to neighbour, whatever is blocked.
---@param column integer
---@param row integer
---@param to_column integer
---@param to_row integer
---@return integer
function Grid:distance(column, row, to_column, to_row) end

---Whether an eye in the centre of one cell sees another.
---@param column integer
---@param row integer
---@param to_column integer
---@param to_row integer
---@return boolean
function Grid:can_see(column, row, to_column, to_row) end

---The cells that an eye sees, as a column and a row for each.
---@param column integer
---@param row integer
---@param radius number in cells
---@param list? integer[] a list to fill
---@return integer[]
function Grid:visible_cells(column, row, radius, list) end

---The cheapest path, as every cell passed.
---@param column integer
---@param row integer
---@param to_column integer
---@param to_row integer
---@param options? prowl.GridPathOptions
---@return prowl.Path? path
---@return prowl.GridReason? reason
function Grid:find_cells(column, row, to_column, to_row, options) end

---The cheapest path between two world points, as the start, every turn and the goal.
---@param ... number|prowl.Point|prowl.GridPathOptions from, to and the options
---@return prowl.Path? path
---@return prowl.GridReason? reason
function Grid:find_path(...) end

---Whether there is any path between two world points. It does not search.
---@param ... number|prowl.Point|prowl.GridPathOptions from, to and the options
---@return boolean
function Grid:reachable(...) end

---find_cells as a job, by A* unless the method is "jump".
---@param column integer
---@param row integer
---@param to_column integer
---@param to_row integer
---@param options? prowl.GridPathOptions
---@return prowl.GridSearch
function Grid:start_search(column, row, to_column, to_row, options) end

---The way from every cell to the nearest goal.
---@param goals prowl.Point[]|prowl.Point world points
---@param options? prowl.GridFieldOptions
---@return prowl.GridField? field
---@return prowl.GridReason? reason
function Grid:field(goals, options) end

---@class prowl.GridSearch: userdata
local GridSearch = {}

---Expands at most `budget` cells.
---@param budget number
---@return boolean finished for good or ill
function GridSearch:step(budget) end

---@return number share from 0 to 1
function GridSearch:progress() end

---Finishes the search if need be. The path can be walked on the grid as it is now.
---@return prowl.Path? path
---@return prowl.GridReason? reason
function GridSearch:result() end

---@param column integer
---@param row integer
---@return "open"|"closed"? state
---@return number? g the cost from the start
---@return number? h the estimate of the rest
---@return integer? order of expansion, once closed
function GridSearch:cell(column, row) end

---Each question gives nil and a prowl.GridReason where it has no answer.
---@class prowl.GridField: userdata
local GridField = {}

---The cost from the point's cell to the nearest goal's, in world units.
---@param x number|prowl.Point
---@param y? number
---@return number? distance
---@return prowl.GridReason? reason
function GridField:distance(x, y) end

---A unit vector toward the nearest goal, or 0, 0 in a goal's cell.
---@param x number|prowl.Point
---@param y? number
---@return number? x
---@return number|prowl.GridReason y
function GridField:direction(x, y) end

---A unit vector toward safety from the goals, or 0, 0 where it is best to stay.
---@param x number|prowl.Point
---@param y? number
---@return number? x
---@return number|prowl.GridReason y
function GridField:direction_away(x, y) end

---The neighbour to step to, or the same cell at a goal.
---@param column integer
---@param row integer
---@return integer? column
---@return integer|prowl.GridReason row
function GridField:next_cell(column, row) end

---The neighbour to flee to, or the same cell where it is best to stay.
---@param column integer
---@param row integer
---@return integer? column
---@return integer|prowl.GridReason row
function GridField:next_cell_away(column, row) end

---Works out at most `budget` more cells, before they are asked about.
---@param budget number
---@return boolean finished
function GridField:step(budget) end
