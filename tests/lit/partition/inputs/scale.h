#pragma once

double scale(double value);
