-- Stands in, under Wine, for the C module that busted times specs with. On Windows os.clock is the wall's time.
return { gettime = os.clock, monotime = os.clock }
