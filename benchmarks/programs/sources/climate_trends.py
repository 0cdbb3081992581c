"""Anomalies, warming trends and links to a tropical index, from gridded monthly temperatures with gaps."""


def run(np, scale=1.0):
    years, rows, columns = max(4, int(30 * scale)), max(8, int(90 * scale)), max(12, int(180 * scale))
    months = 12 * years
    t = np.arange(months)[:, None, None] / 12
    lat = np.radians(np.linspace(-88, 88, rows))[None, :, None]
    lon = np.radians(np.linspace(0, 360, columns, endpoint=False))[None, None, :]
    temperature = 250 + 50 * np.cos(lat) - 12 * np.sin(lat) * np.cos(2 * np.pi * t)
    temperature = temperature + 0.02 * t * (1 + np.sin(lat) ** 2) + np.sin(1.7 * t) * np.cos(lat) * np.cos(lon + 0.3)
    temperature += 0.5 * np.sin(37 * t**2 + 11 * lat + 5 * lon)
    temperature[np.arange(temperature.size).reshape(temperature.shape) % 97 == 0] = np.nan

    by_year = temperature.reshape(years, 12, rows, columns)
    climatology = np.nanmean(by_year, axis=0)
    anomaly = (by_year - climatology).reshape(months, rows, columns)
    valid = ~np.isnan(anomaly)
    filled = np.where(valid, anomaly, 0)
    area = np.cos(lat) * valid
    global_mean = (filled * area).sum(axis=(1, 2)) / area.sum(axis=(1, 2))
    running_mean = np.convolve(global_mean, np.ones(12) / 12, mode="valid")

    centred = t - t.mean()
    trend = (centred * filled).sum(axis=0) / (centred**2 * valid).sum(axis=0)
    residual = anomaly - trend * centred
    spread = np.nanstd(residual, axis=0)
    index = np.nanmean(residual[:, rows // 2 - 2 : rows // 2 + 2, : columns // 6], axis=(1, 2))
    index = (index - index.mean()) / index.std()
    correlation = np.nanmean(residual * index[:, None, None], axis=0) / spread
    hottest = np.percentile(filled, 95, axis=0)

    return running_mean, trend, correlation, hottest
