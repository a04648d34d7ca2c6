# What every example's Makefile ends with. Results go into out/, and a failed step leaves no file.
out:
	mkdir -p out
clean:
	rm -rf out
.PHONY: all clean
.DELETE_ON_ERROR:
