MyType = "Job"
Count = 3
Text = "C:\dir\"x\" é"
Both = "mine"
OnlyMine = 10
Theirs = TARGET.Both
Unscoped = OnlyTheirs + 1
Loop = Loop + 1
Ping = TARGET.Pong
Needs = TARGET.Cpus >= Count && Missing =!= Unscoped && Lost.x && MY.Gone
Items = { 1,Both,MY.OnlyMine,{ 2,Count },[ a = Both ] }
Inner = [ a = 1; b = a + Count; c = OnlyTheirs; d = TARGET.Both; e = MY.Both; f = parent.Both; g = [ h = a ] ]
MinMemory = 20000
RequireGPUs = Capability >= 7.5 && GlobalMemoryMb >= MinMemory
ScopedNeed = strcat(MY.Both,TARGET.Both,Id)
'odd name' = 4
