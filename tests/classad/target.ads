MyType = "Machine"
Cpus = 8
Both = "theirs"
OnlyTheirs = 20
Swapped = strcat(MY.Both,"/",TARGET.Both,"/",OnlyMine)
Pong = TARGET.Ping
Names = { Both,MY.Both,TARGET.Both,OnlyTheirs }
AvailableGPUs = { GPUs_a,GPUs_b,GPUs_c }
GPUs_a = [ Id = "a"; Capability = 8.0; GlobalMemoryMb = 40000 ]
GPUs_b = [ Id = "b"; Capability = 7.0; GlobalMemoryMb = 16000 ]
GPUs_c = [ Id = "c"; Capability = Cpus + 1; GlobalMemoryMb = MinMemory ]
