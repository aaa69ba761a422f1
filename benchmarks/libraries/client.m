% The least seconds for a matrix product and for a 2-D Fourier transform, with a checksum of each.
1;
function measure(name, operation)
  least = Inf;
  for round = 1:5
    tic; result = operation(); least = min(least, toc);
    if (least > 1.5 && round > 1) break; end
  end
  printf("  %s: %.3f s, checksum %.10e\n", name, least, sum(abs(result(1:97:end))));
end

rand("state", 1);
a = rand(8192);
b = rand(8192);
measure("product of 8192 x 8192", @() a * b);
z = a + 1i * b;
measure("fft2 of 8192 x 8192 complex", @() fft2(z));
